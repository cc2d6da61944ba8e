package dev.latchkey.internal.server.command;

import dev.latchkey.server.item.Item;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What came of a command that may change an item.
 *
 * @param status what happened
 * @param version the version that was stored, or the token of a lock that was granted, or 0
 * @param item what was stored or locked, or null
 * @param expiresAt when the item that an update started from expires, or null
 */
public record ItemResult(
    Status status, long version, @Nullable Item item, @Nullable Instant expiresAt) {

  /** What happened. */
  public enum Status {
    DONE,
    /** The key was present for an add, or absent for a replace; or the result was too large. */
    NOT_STORED,
    /** The cas value is neither the item's version nor its lock's token. */
    EXISTS,
    NOT_FOUND,
    LOCKED,
    NOT_NUMERIC
  }

  static ItemResult of(Status status) {
    return new ItemResult(status, 0, null, null);
  }

  static ItemResult stored(long version, Item item) {
    return new ItemResult(Status.DONE, version, item, null);
  }

  /** Returns whether the command took effect. */
  public boolean isDone() {
    return status == Status.DONE;
  }
}
