package dev.latchkey.internal.redis.changes;

import static java.lang.Character.MAX_RADIX;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.script.ChangeScripts.StreamPage;
import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.EntryEncoding;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.internal.redis.script.RecordedChange;
import dev.latchkey.store.ChangeReader;
import dev.latchkey.store.StoredChange;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.StringJoiner;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * A place in each partition's stream: the version of the last change read there. The position is a
 * hash of the cache's name and then those versions, in base 36 with dashes between.
 *
 * <p>Once one partition shows a gap, the others are read until they have caught up, and then the
 * gap is reported.
 */
final class ChangeStreamReader<K, V> implements ChangeReader<K, V> {
  private record Fetched<K, V>(
      StoredChange<K, V> change, EncodedKey key, PartitionKeys partition) {}

  private final Queue<Fetched<K, V>> fetched = new ArrayDeque<>();
  private final Keyspace keyspace;
  private final EntryEncoding<K, V> encoding;
  private final ChangeNotices notices;

  /** For each partition, the last version that the caller has moved past. */
  @GuardedBy("this")
  private final long[] consumed;

  private final long[] requested;
  private final boolean[] finished;

  /**
   * For each partition, its count of notices before the read that caught up with it, or else -1.
   */
  private final long[] noticed;

  private final @Nullable String foreignPosition;
  private CountDownLatch changed = new CountDownLatch(0);
  private boolean woken;
  private @Nullable String gap;
  private volatile boolean closed;

  ChangeStreamReader(
      Keyspace keyspace,
      EntryEncoding<K, V> encoding,
      ChangeNotices notices,
      int retention,
      @Nullable String position) {
    this.keyspace = keyspace;
    this.encoding = encoding;
    this.notices = notices;
    long[] now =
        keyspace.everywhere(partition -> keyspace.streams.record(partition, retention)).stream()
            .mapToLong(Long::longValue)
            .toArray();
    boolean foreign =
        position != null && !position.matches(name() + "(-[0-9a-z]{1,11}){" + now.length + "}");
    foreignPosition = foreign ? position : null;
    consumed = position == null || foreign ? now : parse(position);
    requested = consumed.clone();
    finished = new boolean[now.length];
    noticed = new long[now.length];
    if (foreign) {
      gap = "the position is from another cache or store";
      Arrays.fill(finished, true);
    }
  }

  @Override
  public List<StoredChange<K, V>> peek(int max) {
    // A caller that was not just woken may have made a change whose notice is still on its way.
    if (!woken) {
      Arrays.fill(noticed, -1);
    }
    woken = false;
    boolean more = true;
    while (fetched.size() < max && more) {
      more = fetch();
    }
    if (fetched.isEmpty() && gap != null) {
      throw keyspace.errors.gap(gap);
    }
    List<Fetched<K, V>> batch = fetched.stream().limit(max).toList();
    batch.forEach(each -> keyspace.recentChanges.changed(each.key()));
    return batch.stream().map(Fetched::change).toList();
  }

  @Override
  public synchronized void advance(int count) {
    for (int i = 0; i < count; i++) {
      Fetched<K, V> next = fetched.remove();
      consumed[next.partition().number] = next.change().version();
    }
  }

  @Override
  public void await(long maxWait) throws InterruptedException {
    if (!closed && !keyspace.isClosed()) {
      woken = changed.await(maxWait, NANOSECONDS);
    }
  }

  @Override
  public synchronized String position() {
    StringJoiner text = new StringJoiner("-").add(name());
    Arrays.stream(consumed).forEach(version -> text.add(Long.toString(version, MAX_RADIX)));
    return foreignPosition == null ? text.toString() : foreignPosition;
  }

  @Override
  public void close() {
    closed = true;
    notices.signal.signalAll();
  }

  boolean isOpen() {
    return !closed;
  }

  /** Reads a batch from each partition that may have one, and returns whether any has more. */
  private boolean fetch() {
    changed = notices.signal.next();
    long[] counts = keyspace.partitions.stream().mapToLong(notices::countOf).toArray();
    List<PartitionKeys> open =
        keyspace.partitions.stream()
            .filter(p -> !finished[p.number] && noticed[p.number] != counts[p.number])
            .toList();
    var pages = open.stream().map(p -> keyspace.streams.changes(p, requested[p.number])).toList();
    boolean more = false;
    for (int i = 0; i < open.size(); i++) {
      int number = open.get(i).number;
      StreamPage page = pages.get(i).await();
      String problem = take(open.get(i), page);
      boolean caughtUp = problem != null || requested[number] == page.lastVersion();
      gap = gap == null ? problem : gap;
      finished[number] = gap != null && caughtUp;
      noticed[number] = caughtUp ? counts[number] : -1;
      more |= !caughtUp;
    }
    return more;
  }

  /** Queues the changes up to any gap, and returns its reason if there is one. */
  private @Nullable String take(PartitionKeys partition, StreamPage page) {
    for (RecordedChange recorded : page.changes()) {
      if (recorded.predecessor != requested[partition.number]) {
        return "the reader fell behind feed-retention, or Redis lost data in a restart or failover";
      } else if (recorded.isClear()) {
        return "the cache was cleared";
      }
      StoredChange<K, V> change = encoding.change(recorded);
      if (change == null || (change.value() != null && !change.value().isReadable())) {
        return "a key or value could not be decoded";
      }
      fetched.add(new Fetched<>(change, encoding.keyOf(recorded), partition));
      requested[partition.number] = recorded.version;
    }
    if (page.damaged()) {
      return "the stream holds something that is not a change";
    } else if (page.changes().isEmpty() && requested[partition.number] != page.lastVersion()) {
      return "the cache was destroyed, or Redis lost data in a restart, flush or failover";
    }
    return null;
  }

  private String name() {
    int hash = Arrays.hashCode(keyspace.partitions.get(0).prefix());
    return "r" + Integer.toUnsignedString(hash, MAX_RADIX);
  }

  private static long[] parse(String position) {
    return Arrays.stream(position.split("-"))
        .skip(1)
        .mapToLong(version -> Long.parseLong(version, MAX_RADIX))
        .toArray();
  }
}
