package dev.latchkey;

import java.util.Optional;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.CacheManager;

/** What every Latchkey manager unwraps to, for monitoring that must not miss a cache. */
public interface ObservableCacheManager extends CacheManager {

  /**
   * Calls the observer with each cache that is open now, and with each later one as it is created.
   * No other cache can be created during a call, so the observer should be quick, and not throw.
   */
  void observeCaches(Consumer<? super Cache<?, ?>> observer);

  /** Returns how the manager gets on with its store's servers, or nothing on the heap store. */
  Optional<LatchkeyStoreMXBean> storeStatus();
}
