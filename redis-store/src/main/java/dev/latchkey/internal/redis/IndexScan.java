package dev.latchkey.internal.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.CacheScripts.Indexed;
import dev.latchkey.internal.redis.script.PartitionKeys;
import dev.latchkey.internal.redis.script.RecentChangeFilter;
import dev.latchkey.store.Scan;
import dev.latchkey.store.StoredEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * A pass over each partition's index in turn, a batch at a time. What was read ahead is fetched
 * again if its turn comes when it may have expired or changed, or more than a second later.
 */
final class IndexScan<K, V> implements Scan<K, V> {
  private static final long LONGEST_KEPT_NANOS = SECONDS.toNanos(1);

  private final Queue<Indexed<V>> ahead = new ArrayDeque<>();
  private final CacheScripts<K, V> scripts;
  private final RecentChangeFilter recentChanges;
  private final Iterator<PartitionKeys> remaining;
  private @Nullable PartitionKeys partition;

  /** The place in the index at which the next batch begins, unless the last has been fetched. */
  private long reached;

  private boolean fetchedLast;

  /** Entries created after this version are left out. It is 0 before a partition's first batch. */
  private long end;

  /** When the batch was asked for: by the filter's clock, by this JVM's, and by the server's. */
  private long askedAt;

  private long askedAtNanos;
  private long serverTime;

  IndexScan(CacheScripts<K, V> scripts) {
    this.scripts = scripts;
    this.recentChanges = scripts.keyspace.recentChanges;
    this.remaining = scripts.keyspace.partitions.iterator();
  }

  @Override
  public List<Map.Entry<K, StoredEntry<V>>> next(int count) {
    List<Map.Entry<K, StoredEntry<V>>> batch = new ArrayList<>();
    boolean justFetched = false;
    while (batch.size() < count) {
      Indexed<V> found = ahead.poll();
      if (found == null) {
        if (!batch.isEmpty() || !fetch()) {
          break;
        }
        justFetched = true;
      } else if (justFetched || isFresh(found)) {
        try {
          decodeInto(batch, found, scripts);
        } catch (CacheException unreadable) {
          // The pass stays at this entry, so that going on after the failure cannot skip it.
          fetchAgainFrom(found);
          if (batch.isEmpty()) {
            throw unreadable;
          }
        }
      } else {
        fetchAgainFrom(found);
      }
    }
    return batch;
  }

  /** Passes over an entry that cannot be decoded, or throws if it is not evictable. */
  static <K, V> void decodeInto(
      List<Map.Entry<K, StoredEntry<V>>> batch, Indexed<V> found, CacheScripts<K, V> scripts) {
    if (found.locked() || !scripts.evictable) {
      K key = scripts.encoding.decodeOrThrow(found.key());
      scripts.encoding.ensureReadable(found.entry());
      batch.add(Map.entry(key, found.entry()));
      return;
    }
    K key = scripts.encoding.decode(found.key());
    if (key != null && found.entry().value().isReadable()) {
      batch.add(Map.entry(key, found.entry()));
    }
  }

  private void fetchAgainFrom(Indexed<V> found) {
    reached = found.place();
    fetchedLast = false;
    ahead.clear();
  }

  private boolean isFresh(Indexed<V> found) {
    long age = System.nanoTime() - askedAtNanos;
    return age < LONGEST_KEPT_NANOS
        && serverTime + age < found.entry().deadline()
        && !recentChanges.mayHaveChangedSince(found.key(), askedAt);
  }

  /** Returns false if the pass is over. */
  private boolean fetch() {
    if (partition == null || fetchedLast) {
      if (!remaining.hasNext()) {
        return false;
      }
      partition = remaining.next();
      reached = 0;
      end = 0;
      fetchedLast = false;
    }
    if (end == 0) {
      scripts.keyspace.bulk.repairIndex(partition);
    }
    askedAt = recentChanges.now();
    askedAtNanos = System.nanoTime();
    var page = scripts.scan(partition, reached, end);
    reached = page.reached();
    fetchedLast = page.isLast();
    end = page.end();
    serverTime = page.serverTime();
    ahead.addAll(page.entries());
    return true;
  }
}
