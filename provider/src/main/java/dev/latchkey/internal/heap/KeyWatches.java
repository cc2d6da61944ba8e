package dev.latchkey.internal.heap;

import dev.latchkey.store.Watch;
import java.lang.invoke.VarHandle;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Answers whether a key has changed since a {@link Watch} began, after its row may have come and
 * gone. Keys are known by their hash codes. A cache that never had a watch pays one read.
 *
 * <ul>
 *   <li>A watch on one key is a marker in a map, which any change of that key takes out. That is
 *       exact however many other keys change. The map refers to markers weakly, so an abandoned one
 *       goes with the next collection.
 *   <li>A watch that began before its key was known has no marker. For those, each change leaves
 *       its time in two slots of a fixed table, as in Cormode and Muthukrishnan's count-min sketch
 *       (2005). A key is unchanged if either of its slots is older than the watch.
 * </ul>
 *
 * <p>A removal of an absent key has no latch to take. It reports here and then looks for a row,
 * while a load adds its row and then asks here, each with a fence between. So the removal finds the
 * load's row, or the load finds itself outdated. While there has never been a watch, a look before
 * the report will do, since every watch then begins after the removal.
 */
final class KeyWatches {
  private static final int SLOT_BITS = 12;

  private final Map<Integer, MarkerReference> markers = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> abandoned = new ReferenceQueue<>();

  /** Times count from just before this, so that 0 can mean never. */
  private final long origin = System.nanoTime() - 1;

  /** The last time at which any key may have changed without a trace in {@link #times}. */
  private final AtomicLong allChanged = new AtomicLong();

  private volatile @Nullable AtomicLongArray times;
  private volatile boolean inUse;
  private volatile boolean everChanged;

  /** The watches on one key share a marker until it changes. */
  private record KeyWatch(long nanoTime, Object marker) implements Watch {}

  private static final class MarkerReference extends WeakReference<Object> {
    final int hash;

    MarkerReference(Object marker, int hash, ReferenceQueue<Object> queue) {
      super(marker, queue);
      this.hash = hash;
    }
  }

  Watch watch(int hash) {
    if (!inUse) {
      inUse = true;
    }
    for (var gone = abandoned.poll(); gone != null; gone = abandoned.poll()) {
      markers.remove(((MarkerReference) gone).hash, gone);
    }
    Object fresh = new Object();
    Object marker = null;
    while (marker == null) {
      marker =
          markers
              .merge(
                  hash,
                  new MarkerReference(fresh, hash, abandoned),
                  (old, mine) -> old.refersTo(null) ? mine : old)
              .get();
    }
    return new KeyWatch(System.nanoTime(), marker);
  }

  /** Starts to keep the times of changes. */
  synchronized void keepTimes() {
    if (times == null) {
      times = new AtomicLongArray(1 << SLOT_BITS);
      inUse = true;
      if (everChanged) {
        allChanged.accumulateAndGet(now(), Math::max);
      }
    }
  }

  /** Reports a put or removal, before it is made. */
  void changed(int hash) {
    if (!changedUnwatched()) {
      updated(hash);
    }
  }

  /** Reports a change if there has never been a watch. Otherwise returns false, and does not. */
  boolean changedUnwatched() {
    if (!everChanged) {
      everChanged = true;
    }
    return !inUse;
  }

  /** Reports a put over an entry, which spares the hottest write a read. */
  void updated(int hash) {
    if (inUse) {
      markers.remove(hash);
      AtomicLongArray slots = times;
      if (slots != null) {
        long now = now();
        slots.accumulateAndGet(slot(hash, 1), now, Math::max);
        slots.accumulateAndGet(slot(hash, 2), now, Math::max);
      }
      VarHandle.fullFence();
    }
  }

  /** Reports a load, which says nothing new about the database. */
  void loaded(int hash) {
    if (!everChanged && times == null) {
      everChanged = true; // Its entry can be updated next.
    }
    if (inUse) {
      markers.remove(hash);
    }
  }

  /** Reports that every key is about to be removed. */
  void changedAll() {
    allChanged.accumulateAndGet(now(), Math::max);
    markers.clear();
    VarHandle.fullFence();
  }

  /** The caller has the latch of the key's row. */
  boolean hasChanged(int hash, Watch watch) {
    VarHandle.fullFence();
    if (watch instanceof KeyWatch own) {
      MarkerReference current = markers.get(hash);
      return current == null || !current.refersTo(own.marker());
    }
    AtomicLongArray slots = times;
    if (slots == null) {
      return true;
    }
    long latest =
        Math.max(allChanged.get(), Math.min(slots.get(slot(hash, 1)), slots.get(slot(hash, 2))));
    return latest != 0 && latest >= watch.nanoTime() - origin;
  }

  private long now() {
    return System.nanoTime() - origin;
  }

  private static int slot(int hash, int which) {
    long mixed = hash * 0x9E37_79B9_7F4A_7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0x9E37_79B9_7F4A_7C15L;
    return (int) (mixed >>> (Long.SIZE - which * SLOT_BITS)) & ((1 << SLOT_BITS) - 1);
  }
}
