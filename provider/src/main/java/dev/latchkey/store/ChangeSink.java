package dev.latchkey.store;

/**
 * Where a store reports changes, while {@link StoreChanges#report} is on. A request that can change
 * a key brings the sink for its own changes, and all others go to the {@link StoreObserver}.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface ChangeSink<K, V> {
  /**
   * Takes a change that is readable, without blocking or running a listener. A key's changes are
   * reported one at a time and in order, whichever sinks they go to. A request's own are reported
   * before it returns, though perhaps on another thread.
   */
  void changed(StoredChange<K, V> change);

  /**
   * Takes a change as {@link #changed} does, but starts no thread and logs nothing, so a store may
   * call it under a lock of its own. It must then call {@link StoreObserver#deliverQueued}.
   */
  default void queue(StoredChange<K, V> change) {
    changed(change);
  }
}
