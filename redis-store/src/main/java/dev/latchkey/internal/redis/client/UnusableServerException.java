package dev.latchkey.internal.redis.client;

import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** The server is there, but no connection to it will work until a setting or password changes. */
public final class UnusableServerException extends CacheException {
  private static final long serialVersionUID = 1;

  UnusableServerException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
