package dev.latchkey;

import java.util.List;

/**
 * How a manager gets on with its store's servers. No method waits for one. It is registered as
 * {@code dev.latchkey:type=Store,CacheManager=...}, and is also found through {@link
 * ObservableCacheManager#storeStatus}.
 */
public interface LatchkeyStoreMXBean {

  /** Returns the servers that could not be used when last tried, each with the reason. */
  List<String> getOutages();

  /** Returns how many requests have ended, the failed ones and the store's own included. */
  long getRequests();

  /** Returns how many requests have failed. One that succeeded on a retry has not. */
  long getErrors();

  /** Returns the nanoseconds that those requests took in all, with their retries. */
  long getRequestNanos();
}
