package dev.latchkey.store;

import org.jspecify.annotations.Nullable;

/**
 * One thread's exclusion of a key's other writers and lockers, while user code runs. A held entry
 * is neither evicted nor freed.
 *
 * <p>An invalidation does not always wait for a hold: see {@link Store#write} and {@link
 * Store#clear}. The hold is then <b>void</b>, and its commit has no effect. A void load excludes
 * nobody any more. Other void holds do, since the cache's writer may be running under them.
 *
 * @param <V> the type of the value
 */
public interface Hold<V> extends AutoCloseable {

  /** Why the key is held, which decides who gives way to whom. */
  enum Purpose {
    /** To run the loader. Gives way to invalidations and to the holder of the key's lock. */
    LOAD,
    /** To run a processor, a writer, {@code equals} or an expiry policy. */
    WRITE,
    /** To run the writer's delete. Voids a load, or its own thread's hold, instead of waiting. */
    INVALIDATE
  }

  /** Returns the entry as it was when the hold began, or null. A load sees no unreadable entry. */
  @Nullable StoredEntry<V> entry();

  /** Returns whether that entry was past its deadline, and alive only by a lock. */
  boolean isOverdue();

  /**
   * Returns what was left of the lease of a lock that this hold has no token for, or 0 if there was
   * none. The caller decides what such a lock allows: a commit ends it without asking.
   */
  long remainingLease();

  /** Returns whether an invalidation has voided this hold. */
  boolean isVoid();

  /**
   * Applies the write's value and expiry to {@link #entry}, ends the key's lock if it has one, and
   * ends the hold. The write's condition and token are not checked.
   *
   * @param cause handed to the observer with the change
   * @return {@code DONE} or {@code NO_EFFECT}, with {@link #entry} as its previous
   */
  Outcome<V> commit(Write<V> write, @Nullable Object cause);

  /** Ends the hold, if {@link #commit} has not. */
  @Override
  void close();
}
