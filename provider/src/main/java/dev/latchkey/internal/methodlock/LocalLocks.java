package dev.latchkey.internal.methodlock;

import static java.lang.System.Logger.Level.WARNING;

import dev.latchkey.CacheStore;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.ObservableCacheManager;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import javax.cache.Cache;

/** Warns of locks that look as if they held across instances, and do not. */
public final class LocalLocks {
  private static final System.Logger LOG = System.getLogger(LocalLocks.class.getName());
  private static final Set<Cache<?, ?>> WARNED_OF =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private LocalLocks() {}

  /**
   * Warns if the cache is on the heap store, unless its own {@code store} setting has put it there.
   */
  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  public static void warnOnce(Cache<?, ?> cache, String user) {
    if (cache.getCacheManager().unwrap(ObservableCacheManager.class).storeStatus().isEmpty()
        && cache.getConfiguration(LatchkeyConfiguration.class).getStore() != CacheStore.HEAP
        && WARNED_OF.add(cache)) {
      LOG.log(
          WARNING,
          ("The locks of %s in cache '%s' are on the heap store, so they exclude only this JVM. Set"
                  + " latchkey.store to share them or, if there is no other instance, latchkey.cache.%s.store = heap.")
              .formatted(user, cache.getName(), cache.getName()));
    }
  }
}
