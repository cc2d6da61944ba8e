package dev.latchkey.internal.heap;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.classmodel.HeapLayout;
import dev.latchkey.internal.heap.SegmentTags.Link;
import dev.latchkey.store.EntryTags;
import dev.latchkey.store.Watch;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * When each tag was last removed, to refuse the loads that began before. The oldest stamp is
 * forgotten by raising a <b>floor</b> to it, at which any tag may have been removed.
 *
 * <p>A removal stamps and then looks in each segment, and a load asks and stores within one turn in
 * its segment. So the removal finds the load's entry, or the load finds the stamp. Unless some tag
 * was removed while it ran, a load only reads {@link #latest}.
 */
final class TagStamps {
  private static final int BYTES_PER_STAMP = 72;
  private static final int MOST_BYTES = 512 << 10;

  /** An eviction from every cache also stamps those that never get a tag. */
  private static final int MOST_BYTES_WITHOUT_TAGS = 4 << 10;

  /** Times count from just before this, so that 0 can mean never. */
  private final long origin = System.nanoTime() - 1;

  /** The oldest comes first. */
  @GuardedBy("this")
  private final Map<String, Long> stamps = new LinkedHashMap<>();

  @GuardedBy("this")
  private long floor;

  @GuardedBy("this")
  private long bytes;

  private volatile boolean needed;

  private volatile long latest;

  /** Notes that an entry is about to get tags. */
  void expectTags() {
    if (!needed) {
      needed = true;
    }
  }

  /** Returns a time that every later stamp is above, without reading a clock. */
  long latest() {
    return latest;
  }

  synchronized void stamp(String tag) {
    bytes += stamps.remove(tag) == null ? weigh(tag) : 0;
    stamps.put(tag, tick());
    Iterator<Map.Entry<String, Long>> oldest = stamps.entrySet().iterator();
    while (bytes > (needed ? MOST_BYTES : MOST_BYTES_WITHOUT_TAGS)) {
      Map.Entry<String, Long> forgotten = oldest.next();
      floor = Math.max(floor, forgotten.getValue());
      bytes -= weigh(forgotten.getKey());
      oldest.remove();
    }
  }

  synchronized void stampAll() {
    floor = tick();
  }

  /** Returns whether a put would leave the latched row with a tag removed since the watch began. */
  boolean outdate(Shard<?, ?> rows, int row, @Nullable EntryTags tags, Watch watch) {
    return outdate(
        rows, row, tags, Math.max(0, watch.nanoTime() - origin - 1), /* inDoubt= */ true);
  }

  /**
   * Returns whether a put would leave the latched row with a tag that was removed after that time.
   *
   * @param inDoubt the answer if that is forgotten
   */
  boolean outdate(
      Shard<?, ?> rows, int row, @Nullable EntryTags tags, long since, boolean inDoubt) {
    return latest > since && anyRemoved(SegmentTags.after(rows, row, tags), since, inDoubt);
  }

  private synchronized boolean anyRemoved(Link[] links, long since, boolean inDoubt) {
    for (Link link : links) {
      if (stamps.getOrDefault(link.tag, 0L) > since || (inDoubt && floor > since)) {
        return true;
      }
    }
    return false;
  }

  @GuardedBy("this")
  private long tick() {
    long time = Math.max(latest + 1, System.nanoTime() - origin);
    latest = time;
    return time;
  }

  private static long weigh(String tag) {
    return BYTES_PER_STAMP + HeapLayout.string(tag);
  }
}
