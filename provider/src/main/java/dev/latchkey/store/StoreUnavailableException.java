package dev.latchkey.store;

import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * A store's server could not be reached or did not answer, and a later call may succeed. The
 * message says whether a write may have been applied.
 */
public final class StoreUnavailableException extends CacheException {
  private static final long serialVersionUID = 1;

  /** Creates the exception. Neither argument may reveal a password. */
  public StoreUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
