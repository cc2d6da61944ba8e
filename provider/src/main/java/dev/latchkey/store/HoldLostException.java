package dev.latchkey.store;

import javax.cache.CacheException;

/** A {@link Hold}'s commit wrote nothing, since the store no longer had the hold. */
public final class HoldLostException extends CacheException {
  private static final long serialVersionUID = 1;

  /** Creates the exception. */
  public HoldLostException(String message) {
    super(message);
  }
}
