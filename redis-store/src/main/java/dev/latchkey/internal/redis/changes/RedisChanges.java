package dev.latchkey.internal.redis.changes;

import static dev.latchkey.internal.redis.script.Notices.Kind.CHANGED;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.EntryEncoding;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.Notices;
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
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one cache. While it has listeners, each partition's stream is read for what other
 * managers do, whenever a notice says that it has grown.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class RedisChanges<K, V> implements StoreChanges<K, V>, OwnChanges.Source<K, V> {
  private final Keyspace keyspace;
  private final EntryEncoding<K, V> encoding;
  private final StoreObserver<K, V> observer;
  private final Notices notices;
  private final int retention;

  /** Weak, since a feed that is dropped without being closed reads nothing more. */
  @GuardedBy("itself")
  private final Set<ChangeStreamReader<K, V>> readers =
      Collections.newSetFromMap(new WeakHashMap<>());

  /** One for each partition while changes are wanted, and otherwise none. */
  private volatile List<PartitionRelay<K, V>> relays = List.of();

  @GuardedBy("this")
  private List<Notices.Subscriber> followers = List.of();

  @GuardedBy("this")
  private @Nullable ChangeNotices forFeeds;

  /** Reports and records nothing yet. */
  public RedisChanges(
      Keyspace keyspace,
      EntryEncoding<K, V> encoding,
      StoreObserver<K, V> observer,
      Notices notices,
      int retention) {
    this.keyspace = keyspace;
    this.encoding = encoding;
    this.observer = observer;
    this.notices = notices;
    this.retention = retention;
  }

  @Override
  public synchronized void report(boolean wanted) {
    if (wanted && relays.isEmpty() && !keyspace.isClosed()) {
      List<PartitionRelay<K, V>> fresh = newRelays();
      followers =
          keyspace.partitions.stream()
              .map(each -> notices.subscribe(each, CHANGED, () -> follow(fresh.get(each.number))))
              .toList();
      relays = fresh;
    } else if (!wanted) {
      followers.forEach(Notices.Subscriber::cancel);
      followers = List.of();
      relays.forEach(PartitionRelay::stop);
      relays = List.of();
    }
  }

  @Override
  public ChangeReader<K, V> reader(@Nullable String position) {
    var reader =
        new ChangeStreamReader<>(keyspace, encoding, noticesForFeeds(), retention, position);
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
      keyspace.everywhere(partition -> keyspace.streams.record(partition, retention));
    }
  }

  @Override
  public @Nullable OwnChanges expect(PartitionKeys partition, ChangeSink<K, V> sink) {
    List<PartitionRelay<K, V>> current = relays;
    return current.isEmpty() ? null : current.get(partition.number).expect(sink);
  }

  /** Stops following the streams, and wakes the feeds to find that the cache is closed. */
  public synchronized void close() {
    report(/* wanted= */ false);
    if (forFeeds != null) {
      forFeeds.close();
    }
  }

  private synchronized ChangeNotices noticesForFeeds() {
    keyspace.ensureOpen();
    if (forFeeds == null) {
      forFeeds = new ChangeNotices(keyspace, notices);
    }
    return forFeeds;
  }

  private List<PartitionRelay<K, V>> newRelays() {
    List<PartitionRelay<K, V>> fresh =
        keyspace.partitions.stream()
            .map(each -> new PartitionRelay<>(keyspace, each, encoding, observer, retention))
            .toList();
    if (keyspace.outage().isPresent() || !findStarts(fresh)) {
      observer.missedChanges("Redis could not be used when they were registered");
    }
    return fresh;
  }

  /** The first read finds where each stream ends now. */
  private boolean findStarts(List<PartitionRelay<K, V>> fresh) {
    try {
      keyspace.everywhere(each -> fresh.get(each.number).read());
      return true;
    } catch (CacheException reportedAsGap) {
      return false;
    }
  }

  /** Reads a batch of the stream. One that reaches its end has asked for the next notice. */
  private PendingReply<Long> follow(PartitionRelay<K, V> relay) {
    return observer.isCongested()
        ? () -> CHANGED.pauseNanos
        : relay.read().map(caughtUp -> caughtUp ? NodeTasks.IDLE : 0);
  }
}
