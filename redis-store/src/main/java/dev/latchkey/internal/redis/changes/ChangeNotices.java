package dev.latchkey.internal.redis.changes;

import dev.latchkey.internal.concurrent.Signal;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.Notices;
import dev.latchkey.internal.redis.script.PartitionKeys;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;

/** Tells the feeds of one cache which partitions are worth reading again, and wakes them for it. */
final class ChangeNotices {
  final Signal signal = new Signal();

  private final AtomicLongArray counts;
  private final List<Notices.Subscriber> partitions;

  ChangeNotices(Keyspace keyspace, Notices notices) {
    counts = new AtomicLongArray(keyspace.partitions.size());
    partitions =
        keyspace.partitions.stream()
            .map(each -> notices.subscribe(each, Notices.Kind.CHANGED, () -> note(each)))
            .toList();
  }

  /** Returns a number that grows whenever the partition may have changed. */
  long countOf(PartitionKeys partition) {
    return counts.get(partition.number);
  }

  void close() {
    partitions.forEach(Notices.Subscriber::cancel);
    signal.signalAll();
  }

  private PendingReply<Long> note(PartitionKeys partition) {
    counts.incrementAndGet(partition.number);
    signal.signalAll();
    return () -> NodeTasks.IDLE;
  }
}
