package dev.latchkey.internal.redis.changes;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.WARNING;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.script.ChangeScripts.StreamPage;
import dev.latchkey.internal.redis.script.EntryEncoding;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.OwnChanges;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.internal.redis.script.RecordedChange;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoredChange;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Reports each change of one partition once, in the order of its stream.
 *
 * <p>Other managers' changes are read from the stream, and go to the observer. This store's own
 * must reach the sink of the call that made them before that call returns, so they also come back
 * in the script's reply. If they follow the last change reported, as they do while nobody else
 * writes, that is all. Otherwise the caller reads the stream up to them.
 *
 * <p>Scripts and reads of the stream share one connection, and a reply's changes are added to
 * {@link #own} before the next reply is read. So whoever meets one of this store's changes in the
 * stream, or finds that it has been trimmed away, also finds it there, and none is lost or goes to
 * the wrong sink.
 */
final class PartitionRelay<K, V> {
  private static final System.Logger LOG = System.getLogger(PartitionRelay.class.getName());

  private record OwnChange<K, V>(RecordedChange change, ChangeSink<K, V> sink) {}

  /** Those not yet reported, by version. The thread that reads replies adds without the lock. */
  private final NavigableMap<Long, OwnChange<K, V>> own = new ConcurrentSkipListMap<>();

  private final ThrottledLog failures = new ThrottledLog(PartitionRelay.class, WARNING);
  private final Keyspace keyspace;
  private final PartitionKeys partition;
  private final EntryEncoding<K, V> encoding;
  private final StoreObserver<K, V> observer;
  private final int retention;
  private volatile boolean stopped;

  /** The version of the last change reported, or 0 until it is known where recording began. */
  @GuardedBy("this")
  private long position;

  PartitionRelay(
      Keyspace keyspace,
      PartitionKeys partition,
      EntryEncoding<K, V> encoding,
      StoreObserver<K, V> observer,
      int retention) {
    this.keyspace = keyspace;
    this.partition = partition;
    this.encoding = encoding;
    this.observer = observer;
    this.retention = retention;
  }

  /** Returns where the changes of one script go. */
  OwnChanges expect(ChangeSink<K, V> sink) {
    return new OwnChanges() {
      private volatile long lastVersion;

      @Override
      public void add(RecordedChange change) {
        own.put(change.version, new OwnChange<>(change, sink));
        lastVersion = change.version;
      }

      @Override
      public void report() {
        if (lastVersion != 0) {
          reportThrough(lastVersion);
        }
      }
    };
  }

  /**
   * Reads a batch of the stream. Awaiting the reply reports it, and says whether it was the last.
   * Other threads may report while it is under way.
   */
  PendingReply<Boolean> read() {
    long from = position();
    return from == 0
        ? keyspace.streams.record(partition, retention).map(this::startAt)
        : keyspace.streams.changes(partition, from).map(page -> reportPage(page, from));
  }

  void stop() {
    stopped = true;
  }

  private synchronized long position() {
    return position;
  }

  /** The script has run, so no failure here may keep its reply from the caller. */
  private void reportThrough(long version) {
    try {
      boolean caughtUp = false;
      reportOwnThatAreNext();
      while (own.containsKey(version) && !caughtUp) {
        caughtUp = read().await();
        reportOwnThatAreNext();
      }
    } catch (RuntimeException | Error e) {
      LOG.log(DEBUG, keyspace.errors.aboutCache("the stream of changes could not be read."), e);
    }
    synchronized (this) {
      if (own.containsKey(version)) {
        skipTo(Math.max(version, position), "Redis could not be asked for them");
      }
    }
  }

  private synchronized void reportOwnThatAreNext() {
    for (var next = own.firstEntry(); next != null; next = own.firstEntry()) {
      RecordedChange change = next.getValue().change();
      if (change.version <= position) {
        // A slot that moves splits the requests over two connections, so the stream can be first.
        own.remove(change.version);
      } else if (change.predecessor == position || position == 0) {
        report(change);
      } else {
        break;
      }
    }
  }

  private synchronized boolean startAt(long lastVersion) {
    reportOwnThatAreNext();
    position = position == 0 ? lastVersion : position;
    return false;
  }

  private synchronized boolean reportPage(StreamPage page, long from) {
    long last = page.lastVersion();
    for (RecordedChange change : page.changes()) {
      if (position != 0 && change.version > position) {
        if (change.predecessor != position) {
          skipTo(change.predecessor, "they fell behind feed-retention, or Redis lost data");
        }
        report(change);
      }
    }
    if (page.damaged()) {
      skipTo(Math.max(last, position), "the stream held something that is not a change");
    } else if (page.changes().isEmpty() && position == from && last != from) {
      skipTo(last, "Redis lost them in a restart, flush or failover, or the cache was destroyed");
    }
    return last != 0 && position >= last;
  }

  /** Moves on to a version. That is a gap, unless this store's own changes lead all the way. */
  @GuardedBy("this")
  private void skipTo(long version, String reason) {
    boolean missed = false;
    for (var next : List.copyOf(own.headMap(version, /* inclusive= */ true).values())) {
      missed |= next.change().predecessor != position;
      report(next.change());
    }
    missed |= position != version;
    position = version;
    if (missed && !stopped) {
      observer.missedChanges(reason);
    }
  }

  /** A change that a codec, key or sink throws on is a gap, and must not stop those behind it. */
  @GuardedBy("this")
  private void report(RecordedChange recorded) {
    OwnChange<K, V> mine = own.remove(recorded.version);
    position = recorded.version;
    if (stopped || recorded.isClear()) {
      return;
    }
    try {
      StoredChange<K, V> change = encoding.change(recorded);
      if (change == null) {
        observer.missedChanges("a key could not be decoded");
      } else {
        (mine == null ? observer : mine.sink()).changed(change);
      }
    } catch (Throwable e) {
      failures.log(keyspace.errors.aboutCache("a change could not be passed to listeners."), e);
      observer.missedChanges("passing one on threw " + e.getClass().getName());
    }
  }
}
