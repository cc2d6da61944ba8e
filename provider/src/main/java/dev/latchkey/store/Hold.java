package dev.latchkey.store;

import org.jspecify.annotations.Nullable;

/**
 * The exclusion of a key's other writers while user code runs. The package's description says who
 * waits for it and who cancels it.
 *
 * @param <K> the type of the key
 * @param <V> the type of the value
 */
public interface Hold<K, V> extends AutoCloseable {
  /** What runs under a hold. */
  enum Kind {
    /** A loader. */
    LOAD,
    /** A loader's future. The hold belongs to no thread. */
    ASYNC_LOAD,
    /** A processor that began on an absent key, which is how much code loads without a loader. */
    FILL,
    /** Any other processor, or a writer, {@code equals} or an expiry policy. */
    WRITE,
    /** One of those for the holder of the key's lock, whose lease cannot lapse meanwhile. */
    UNDER_LOCK;

    /** Returns whether a loader runs under the hold. */
    public boolean isLoad() {
      return this == LOAD || this == ASYNC_LOAD;
    }
  }

  /** Returns the entry as it was when the hold began, or null. A load sees no unreadable entry. */
  @Nullable StoredEntry<V> entry();

  /** Returns whether there was an entry. */
  default boolean found() {
    return entry() != null;
  }

  /** Unpacks that entry's value, if there was one. */
  default @Nullable V value() {
    StoredEntry<V> entry = entry();
    return entry == null ? null : entry.value().unpack();
  }

  /** Returns whether that entry was past its deadline, and alive only by a lock. */
  boolean isOverdue();

  /**
   * Returns what was left of the lease of a lock that this hold has no token for, or 0 if there was
   * none. The caller decides what such a lock allows: a commit ends it without asking.
   */
  long remainingLease();

  /** Returns whether this hold is cancelled, or may be. A shared store has to ask its server. */
  boolean isCancelled();

  /**
   * Applies the write's value and expiry to {@link #entry}, ends the key's lock if it has one, and
   * ends the hold. The write's condition and token are not checked, but its watch is.
   *
   * @return {@code DONE}, {@code NO_EFFECT} or {@code CANCELLED}, with {@link #entry} as its
   *     previous
   * @throws HoldLostException if the store no longer has the hold
   */
  Outcome<V> commit(Write<V> write, ChangeSink<K, V> sink);

  /** Ends the hold, if {@link #commit} has not. */
  @Override
  void close();
}
