package dev.latchkey.cdi;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.Cache;
import javax.cache.configuration.CompleteConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * The results that are being computed, so that none of them undoes a later put or removal.
 *
 * <p>A writer marks the misses that it overtakes and then writes; a miss stores and then looks for
 * the mark. So either the write comes last, or the miss sees the mark and withdraws its result.
 */
final class Misses {
  private final Set<Miss> running = ConcurrentHashMap.newKeySet();

  Miss begin(Cache<Object, Object> cache, Object key) {
    var miss = new Miss(cache, key);
    running.add(miss);
    return miss;
  }

  /** Announces a write to a key, or with null to all of them. */
  void overtake(Cache<?, ?> cache, @Nullable Object key) {
    for (Miss miss : running) {
      if (miss.cache.getName().equals(cache.getName()) && (key == null || key.equals(miss.key))) {
        miss.overtaken = true;
      }
    }
  }

  final class Miss implements AutoCloseable {
    private final Cache<Object, Object> cache;
    private final Object key;
    private volatile boolean overtaken;

    private Miss(Cache<Object, Object> cache, Object key) {
      this.cache = cache;
      this.key = key;
    }

    void store(Object result) {
      if (overtaken) {
        return;
      }
      cache.put(key, result);
      // A removal that writes through would delete the record itself.
      if (overtaken && !writesThrough()) {
        cache.remove(key);
      }
    }

    @Override
    public void close() {
      running.remove(this);
    }

    @SuppressWarnings("unchecked") // CompleteConfiguration.class is raw.
    private boolean writesThrough() {
      CompleteConfiguration<?, ?> configuration =
          cache.getConfiguration(CompleteConfiguration.class);
      return configuration.isWriteThrough();
    }
  }
}
