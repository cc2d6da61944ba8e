package dev.latchkey.contract;

import java.time.Duration;
import java.time.InstantSource;
import javax.cache.CacheManager;

/** One test's way to a store. */
public interface StoreFixture extends AutoCloseable {
  /** Returns the manager, always the same one. No other test sees its caches or their data. */
  CacheManager manager();

  /**
   * Returns the unit of the leases and lifetimes that a test lets run out. A test lets a few pass.
   * On real time, a handful of calls must fit into one, even on a busy machine.
   */
  Duration unit();

  /** Lets at least this much of the store's time pass. */
  void pass(Duration time) throws InterruptedException;

  /**
   * Returns the clock that {@link #pass} moves and that stands still otherwise, for every cache to
   * be given; or null if the store runs on real time.
   */
  InstantSource movedClock();

  /** Returns whether a cache may store by reference. */
  boolean supportsStoreByReference();

  /** Returns whether {@code maximum-size} is enforced, rather than refused. */
  boolean supportsEviction();

  /** Closes the manager. */
  @Override
  default void close() {
    manager().close();
  }
}
