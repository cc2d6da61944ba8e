package dev.latchkey.internal.near;

import dev.latchkey.store.Expiry;
import dev.latchkey.store.NearClock;
import dev.latchkey.store.NearSource;
import dev.latchkey.store.NearSource.Fill;
import dev.latchkey.store.Scan;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreReads;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Watch;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The reads. A hit is a lookup in the heap, one reading of the clock, and a copy of the value. */
final class NearReads<K, V> implements StoreReads<K, V> {
  private final StoreReads<K, V> shared;
  private final NearSource<K, V> source;
  private final NearCopies<K, V> copies;
  private final AccessReports<K> accesses;
  private final StoreObserver<K, V> observer;

  NearReads(
      StoreReads<K, V> shared,
      NearSource<K, V> source,
      NearCopies<K, V> copies,
      AccessReports<K> accesses,
      StoreObserver<K, V> observer) {
    this.shared = shared;
    this.source = source;
    this.copies = copies;
    this.accesses = accesses;
    this.observer = observer;
  }

  @Override
  public @Nullable V get(K key, long onAccess) {
    NearCopy<K, V> copy = hit(key, onAccess);
    if (copy != null) {
      return copy.unpack();
    }
    StoredEntry<V> entry = fill(List.of(key), onAccess).get(0);
    return entry == null ? null : entry.value().unpack();
  }

  @Override
  public @Nullable StoredEntry<V> read(K key, long onAccess, long knownVersion) {
    if (knownVersion != 0) {
      dropIfOlder(key, knownVersion);
    }
    NearCopy<K, V> copy = hit(key, onAccess);
    return copy != null ? entryOf(copy) : fill(List.of(key), onAccess).get(0);
  }

  @Override
  public List<@Nullable StoredEntry<V>> readAll(List<K> keys, long onAccess) {
    List<@Nullable StoredEntry<V>> entries = new ArrayList<>(keys.size());
    List<K> missed = new ArrayList<>();
    for (K key : keys) {
      NearCopy<K, V> copy = hit(key, onAccess);
      entries.add(copy == null ? null : entryOf(copy));
      if (copy == null) {
        missed.add(key);
      }
    }
    if (!missed.isEmpty()) {
      Iterator<@Nullable StoredEntry<V>> filled = fill(missed, onAccess).iterator();
      entries.replaceAll(entry -> entry != null ? entry : filled.next());
    }
    return entries;
  }

  @Override
  public boolean contains(K key) {
    NearCopy<K, V> copy = copies.get(key);
    return (copy != null && isUsable(copy)) || shared.contains(key);
  }

  /** A policy of the user's own may answer differently each time, so its order matters. */
  @Override
  public long access(K key, long version, long onAccess) {
    long deadline = shared.access(key, version, onAccess);
    NearCopy<K, V> copy = copies.get(key);
    if (copy != null && copy.storedVersion == version && deadline > copy.storedDeadline) {
      AccessReports.noteDeadline(copy, deadline);
    }
    return deadline;
  }

  @Override
  public Scan<K, V> scan() {
    return shared.scan();
  }

  @Override
  public K detachKey(K key) {
    return shared.detachKey(key);
  }

  /** The caller can have a version from elsewhere whose invalidation is still on its way. */
  private void dropIfOlder(K key, long version) {
    NearCopy<K, V> copy = copies.get(key);
    if (copy != null && copy.storedVersion < version) {
      copies.drop(key);
    }
  }

  /** Returns the copy that can answer this read, or makes way for a new one. */
  private @Nullable NearCopy<K, V> hit(K key, long onAccess) {
    NearCopy<K, V> copy = copies.get(key);
    if (copy != null) {
      if (onAccess == Expiry.KEEP ? isUsable(copy) : tryAccess(copy, onAccess)) {
        observer.nearHit();
        return copy;
      }
      copies.drop(key);
    }
    observer.nearMiss();
    return null;
  }

  private static boolean isUsable(NearCopy<?, ?> copy) {
    return copy.isUsableAt(NearClock.SYSTEM.nowOrSoon()) || copy.isUsableAt(NearClock.SYSTEM.now());
  }

  private boolean tryAccess(NearCopy<K, V> copy, long onAccess) {
    long now = NearClock.SYSTEM.now();
    return copy.isUsableAt(now) && accesses.tryDefer(copy, now, onAccess);
  }

  private List<@Nullable StoredEntry<V>> fill(List<K> keys, long onAccess) {
    List<Watch> watches = new ArrayList<>(keys.size());
    keys.forEach(key -> watches.add(copies.beginFill(key)));
    List<@Nullable StoredEntry<V>> entries = new ArrayList<>(keys.size());
    for (Fill<K, V> fill : source.fill(keys, onAccess)) {
      entries.add(fill == null ? null : keep(fill, watches.get(entries.size())));
    }
    return entries;
  }

  private StoredEntry<V> keep(Fill<K, V> fill, Watch watch) {
    return fill.terms() == null
        ? fill.entry()
        : entryOf(copies.keep(fill.entry(), fill.terms(), watch));
  }

  private StoredEntry<V> entryOf(NearCopy<K, V> copy) {
    return new StoredEntry<>(copy, copy.storedVersion, AccessReports.deadlineOf(copy));
  }
}
