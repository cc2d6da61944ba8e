package dev.latchkey.internal.server.command;

import javax.cache.CacheException;

/** Refuses a write to a full server that may not evict, in the words that clients know. */
public final class CacheFullException extends CacheException {
  private static final long serialVersionUID = 1;

  CacheFullException() {
    super("out of memory storing object");
  }
}
