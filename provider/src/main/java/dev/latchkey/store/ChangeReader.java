package dev.latchkey.store;

import java.util.List;

/**
 * A place in a store's recorded changes. Looking and moving on are separate steps, so that a change
 * counts as read only when user code has accepted it.
 *
 * <p>Calls come one at a time, except that {@link #position} and {@link #close} may come from any
 * thread at any time.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface ChangeReader<K, V> extends AutoCloseable {

  /**
   * Returns up to {@code max} changes that follow the position, without waiting for any. It returns
   * fewer only when it has caught up or reached a gap.
   *
   * @throws dev.latchkey.locking.FeedGapException if a gap is what follows the position
   */
  List<StoredChange<K, V>> peek(int max);

  /** Moves the position past the next {@code count} of the changes that were last peeked at. */
  void advance(int count);

  /**
   * Waits until there may be more to peek at, the time is up, or this reader or its store is
   * closed.
   */
  void await(long maxWait) throws InterruptedException;

  /** Returns the position, as printable ASCII without spaces. Works after {@link #close}. */
  String position();

  /** Wakes {@link #await}. */
  @Override
  void close();
}
