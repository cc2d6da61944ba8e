package dev.latchkey.internal.cache;

import dev.latchkey.internal.cache.CacheTransaction.Action;
import dev.latchkey.internal.cache.CacheTransaction.Pending;
import dev.latchkey.store.EntryTags;
import dev.latchkey.store.Write;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The tags that one transaction has evicted from one manager's caches. It notes when, so that an
 * eviction need not look through what the transaction has loaded and put.
 */
final class EvictedTags {
  final NamespaceTags namespace;

  private final Map<String, Long> nanoTimes = new LinkedHashMap<>();
  private long latestNanoTime;

  EvictedTags(NamespaceTags namespace) {
    this.namespace = namespace;
  }

  void add(String tag) {
    latestNanoTime = System.nanoTime();
    nanoTimes.put(tag, latestNanoTime);
  }

  boolean contains(String tag) {
    return nanoTimes.containsKey(tag);
  }

  /** Returns whether the transaction must no longer see a value of its own. */
  boolean outdate(Pending own) {
    return own.put() != null && outdate(own.put(), own.action() == Action.LOAD, own.nanoTime());
  }

  /**
   * Returns whether a value that dates from that time may have a tag that was evicted since.
   *
   * @param isLoad if so, it goes over an entry only as a reload. What goes over an entry may keep
   *     tags that are not known here.
   */
  boolean outdate(Write<?> put, boolean isLoad, long nanoTime) {
    boolean updates = !isLoad || put.condition() == Write.Condition.VERSION;
    EntryTags tags = put.tags();
    if (latestNanoTime - nanoTime < 0) {
      return false;
    } else if (tags == null || (tags.given() == null && updates)) {
      return updates;
    }
    return tags.stream()
        .map(nanoTimes::get)
        .anyMatch(evicted -> evicted != null && evicted - nanoTime >= 0);
  }

  void apply() {
    namespace.apply(nanoTimes.keySet());
  }
}
