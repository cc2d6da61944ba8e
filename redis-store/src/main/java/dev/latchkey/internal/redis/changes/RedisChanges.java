package dev.latchkey.internal.redis.changes;

import static java.lang.System.Logger.Level.DEBUG;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.redis.script.EntryEncoding;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.OwnChanges;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.store.ChangeReader;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.StoreChanges;
import dev.latchkey.store.StoreObserver;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one cache. While it has listeners, a thread follows each partition's stream for
 * what other managers do.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class RedisChanges<K, V> implements StoreChanges<K, V>, OwnChanges.Source<K, V> {
  private static final System.Logger LOG = System.getLogger(RedisChanges.class.getName());

  /** Under steady writes, a pause after each wake-up makes the reads few and large. */
  private static final long PAUSE_NANOS = MILLISECONDS.toNanos(2);

  private static final long AFTER_ERROR_NANOS = MILLISECONDS.toNanos(20);
  private static final long AFTER_OUTAGE_NANOS = MILLISECONDS.toNanos(100);

  private final Keyspace keyspace;
  private final EntryEncoding<K, V> encoding;
  private final StoreObserver<K, V> observer;
  private final Executor threads;
  private final int retention;

  /** Weak, since a feed that is dropped without being closed reads nothing more. */
  @GuardedBy("itself")
  private final Set<ChangeStreamReader<K, V>> readers =
      Collections.newSetFromMap(new WeakHashMap<>());

  /** One for each partition while changes are wanted, and otherwise none. */
  private volatile List<PartitionRelay<K, V>> relays = List.of();

  @GuardedBy("this")
  private @Nullable PeriodicTasks follower;

  /** Reports and records nothing yet. */
  public RedisChanges(
      Keyspace keyspace,
      EntryEncoding<K, V> encoding,
      StoreObserver<K, V> observer,
      Executor threads,
      int retention) {
    this.keyspace = keyspace;
    this.encoding = encoding;
    this.observer = observer;
    this.threads = threads;
    this.retention = retention;
  }

  @Override
  public synchronized void report(boolean wanted) {
    if (wanted && follower == null && !keyspace.isClosed()) {
      List<PartitionRelay<K, V>> fresh = newRelays();
      var thread = new PeriodicTasks("Reading changes for listeners", AFTER_ERROR_NANOS, threads);
      thread.add(() -> follow(fresh));
      follower = thread;
      relays = fresh;
    } else if (!wanted && follower != null) {
      follower.close();
      follower = null;
      relays.forEach(PartitionRelay::stop);
      relays = List.of();
      keyspace.wakeups().wake(keyspace.topic());
    }
  }

  @Override
  public ChangeReader<K, V> reader(@Nullable String position) {
    var reader = new ChangeStreamReader<>(keyspace, encoding, retention, position);
    synchronized (readers) {
      readers.add(reader);
    }
    return reader;
  }

  /** Tells the server to go on recording, if there is a listener or an open feed, however idle. */
  public void keepRecording() {
    boolean hasFeed;
    synchronized (readers) {
      hasFeed = readers.stream().anyMatch(ChangeStreamReader::isOpen);
    }
    if (hasFeed || !relays.isEmpty()) {
      keyspace.everywhere(partition -> keyspace.record(partition, retention));
    }
  }

  @Override
  public @Nullable OwnChanges expect(PartitionKeys partition, ChangeSink<K, V> sink) {
    List<PartitionRelay<K, V>> current = relays;
    return current.isEmpty() ? null : current.get(partition.number).expect(sink);
  }

  private List<PartitionRelay<K, V>> newRelays() {
    List<PartitionRelay<K, V>> fresh =
        keyspace.partitions.stream()
            .map(each -> new PartitionRelay<>(keyspace, each, encoding, observer, retention))
            .toList();
    try {
      catchUp(fresh); // The first read finds where each stream ends now.
    } catch (CacheException e) {
      observer.missedChanges("Redis could not be used when they were registered");
    }
    return fresh;
  }

  /** Reads the streams once, waits if that was all, and returns the pause before the next read. */
  private long follow(List<PartitionRelay<K, V>> followed) {
    CountDownLatch changed = keyspace.wakeups().next(keyspace.topic());
    try {
      if (observer.isCongested()) {
        return PAUSE_NANOS;
      } else if (!catchUp(followed)) {
        return 0;
      }
      var unused = changed.await(keyspace.wakeups().pollInterval(), NANOSECONDS);
      return PAUSE_NANOS;
    } catch (CacheException | IllegalStateException | InterruptedException e) {
      LOG.log(DEBUG, keyspace.errors.aboutCache("listeners are waiting for Redis."), e);
      return AFTER_OUTAGE_NANOS;
    }
  }

  /** Reads a batch from each stream, and returns whether all have been read to their ends. */
  private boolean catchUp(List<PartitionRelay<K, V>> followed) {
    return !keyspace.everywhere(each -> followed.get(each.number).read()).contains(false);
  }
}
