package dev.latchkey.internal.cache;

import dev.latchkey.store.Hold;
import dev.latchkey.store.StoredEntry;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The misses that overlap one load of a key, in this JVM. If that load stores nothing, they take
 * its result from here, or each would call a slow or failing loader in turn.
 */
final class Stampedes<K, V> {
  private final Map<K, Stampede<V>> running = new ConcurrentHashMap<>();

  /** What a load gave, if it was not stored: a value, null or a failure. */
  record Unstored<V>(@Nullable StoredEntry<V> entry, @Nullable RuntimeException failure) {
    @Nullable StoredEntry<V> get() {
      if (failure != null) {
        throw failure;
      }
      return entry;
    }
  }

  static final class Stampede<V> {
    /** Completes when the asynchronous member that the others wait behind is through. */
    final AtomicReference<@Nullable CompletableFuture<?>> leader = new AtomicReference<>();

    volatile @Nullable Unstored<V> result;
    private volatile boolean hasCompany;

    /** Changed only inside the map's atomic methods. */
    private int members = 1;
  }

  Stampede<V> join(K key) {
    return running.compute(
        key,
        (same, stampede) -> {
          if (stampede == null) {
            return new Stampede<>();
          }
          stampede.members++;
          stampede.hasCompany = true;
          return stampede;
        });
  }

  void leave(K key, Stampede<V> stampede) {
    running.computeIfPresent(
        key, (same, current) -> current == stampede && --current.members == 0 ? null : current);
  }

  /**
   * Closes the stampede first, so that a miss after a removal never gets an older result.
   *
   * @param own the loader's stampede, or null to share with any that has formed behind it
   */
  void share(K key, @Nullable Stampede<V> own, Hold<K, V> hold, Unstored<V> result) {
    Stampede<V> stampede = own != null ? own : running.get(key);
    if (stampede != null) {
      running.remove(key, stampede);
      if ((own == null || own.hasCompany) && !hold.isCancelled()) {
        stampede.result = result;
      }
    }
  }
}
