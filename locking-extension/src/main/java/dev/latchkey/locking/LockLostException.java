package dev.latchkey.locking;

import javax.cache.CacheException;

/**
 * Thrown when a handle does not hold the key's lock: it lapsed, was released or broken, or belongs
 * to another key. Nothing was changed.
 */
public class LockLostException extends CacheException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception. */
  public LockLostException(String message) {
    super(message);
  }
}
