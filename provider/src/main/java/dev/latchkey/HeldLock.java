package dev.latchkey;

import dev.latchkey.internal.methodlock.LockScope;
import dev.latchkey.locking.CacheLock;
import dev.latchkey.locking.LockHandle;

/**
 * The lock that a {@link CacheLock} method runs under. Get it in the method's body; from there it
 * may be passed to any thread.
 *
 * <pre>{@code
 * reports.save(text, HeldLock.current().fencingToken());
 * }</pre>
 */
public interface HeldLock {

  /**
   * Returns the lock of the innermost {@link CacheLock} method that this thread is running.
   *
   * @throws IllegalStateException if there is none
   */
  static HeldLock current() {
    return LockScope.current().innermost();
  }

  /** Returns the locked key. */
  Object key();

  /**
   * Returns the handle, with which the method may end the lock early, as by {@code putAndUnlock}.
   */
  LockHandle handle();

  /** Returns a number that is higher for each later holder of the key. */
  default long fencingToken() {
    return handle().fencingToken();
  }

  /**
   * Lets a long job stop early. It makes no request, so a lock that was broken shows only after the
   * next renewal.
   *
   * @throws dev.latchkey.locking.LockLostException if the lock is known to be lost
   */
  void ensureHeld();
}
