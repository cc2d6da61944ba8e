package dev.latchkey.internal.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.Notices;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.store.StoreObserver;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * When one cache's partitions are swept: at the time that the last sweep named, or that a notice
 * names since. Every manager hears those, so entries expire on time though their writer has died.
 *
 * <p>Nothing depends on a sweep having been there first: each script catches its key up with the
 * server's clock. Whichever manager gets to an entry first records its expiry for all.
 */
final class Sweeps {
  /** A write can leave work that has no deadline, such as old stamps or too many entries. */
  private static final long AFTER_WRITE_NANOS = SECONDS.toNanos(1);

  private static final long PAUSE_NANOS = Notices.Kind.DUE.pauseNanos;

  private final CacheScripts<?, ?> scripts;
  private final StoreObserver<?, ?> observer;
  private final List<Notices.Subscriber> partitions;

  /** For each partition, 1 if a write has asked for a sweep since the last one began. */
  private final AtomicIntegerArray written;

  Sweeps(CacheScripts<?, ?> scripts, StoreObserver<?, ?> observer, Notices notices) {
    this.scripts = scripts;
    this.observer = observer;
    this.written = new AtomicIntegerArray(scripts.keyspace.partitions.size());
    this.partitions =
        scripts.keyspace.partitions.stream()
            .map(each -> notices.subscribe(each, Notices.Kind.DUE, () -> sweep(each)))
            .toList();
    scripts.keyspace.afterEachWrite(this::noteWrite);
  }

  void close() {
    partitions.forEach(Notices.Subscriber::cancel);
  }

  private void noteWrite(PartitionKeys partition) {
    if (written.get(partition.number) == 0 && written.getAndSet(partition.number, 1) == 0) {
      partitions.get(partition.number).runWithin(AFTER_WRITE_NANOS);
    }
  }

  private PendingReply<Long> sweep(PartitionKeys partition) {
    if (observer.isCongested()) {
      return () -> PAUSE_NANOS;
    }
    written.set(partition.number, 0);
    return scripts.sweep(partition).map(next -> next == 0 ? 0 : Math.max(next, PAUSE_NANOS));
  }
}
