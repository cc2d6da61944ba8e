package dev.latchkey.locking;

import javax.cache.CacheException;

/**
 * Thrown when a feed cannot go on without missing changes. The message says why. Discard what was
 * derived from the feed, and start again from {@link FeedStart#snapshot()}.
 */
public class FeedGapException extends CacheException {
  private static final long serialVersionUID = 1L;

  /** Creates the exception. */
  public FeedGapException(String message) {
    super(message);
  }
}
