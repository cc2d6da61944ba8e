package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.Receipt;
import dev.latchkey.store.StoredEntry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The reply of a script about one key.
 *
 * @param status what happened
 * @param detail what one of this record's other methods returns, depending on the script and the
 *     status
 * @param deadline when the entry expires, after this script
 * @param found the entry that the script found, or null. It has its value only if asked to.
 * @param contested whether the key was put or removed, and has a class that another release knows
 *     with another fingerprint
 * @param unchecked whether the entry found was evictable, and counts only if it can be decoded
 * @param receipt for making a change outlast a failover
 * @param <V> the type of the value
 */
public record KeyReply<V>(
    Status status,
    long detail,
    long deadline,
    @Nullable StoredEntry<V> found,
    boolean contested,
    boolean unchecked,
    Receipt receipt) {

  /** The statuses of an {@link dev.latchkey.store.Outcome}, and then those of this store alone. */
  public enum Status {
    DONE,
    NO_EFFECT,
    CANCELLED,
    UNMET,
    LOCKED,
    LOCK_LOST,
    /** The caller has to wait for another's hold. */
    BUSY,
    /** The caller would have to wait for its own hold. */
    REENTERED,
    /** The hold was granted, on an entry that is alive only by a lock. */
    OVERDUE,
    /** The hold is not there any more. */
    HOLD_LOST,
    /** Nothing was done, since the key changed too close to the start of the write's watch. */
    UNSURE,
    /** Nothing was done, since it matters whether the caller can decode the entry found. */
    UNCHECKED,
    /** Nothing was done, since the classes in the key have to be registered first. */
    UNREGISTERED,
    /** Nothing was done, since the cache has to join the {@link TaggedCaches} first. */
    UNLISTED
  }

  private static final List<Status> STATUSES = List.of(Status.values());

  /** Reads what {@code answer} in Lua returns. */
  static <V> KeyReply<V> read(ReplyReader reply, EntryEncoding<?, V> encoding) {
    Status status = STATUSES.get((int) reply.number());
    long detail = reply.number();
    long deadline = reply.nanos();
    StoredEntry<V> found = encoding.entry(reply);
    return new KeyReply<>(
        status,
        detail,
        deadline,
        found.version() == 0 ? null : found,
        reply.number() != 0,
        reply.number() != 0,
        reply.receipt());
  }

  /** Returns the version of a write, or the token of a lock that was granted. */
  public long version() {
    return detail;
  }

  /**
   * Returns the nanoseconds left of another's lock, if that refused the call or is under a hold.
   */
  public long remainingLease() {
    return StoredFormat.nanos(detail);
  }

  /** Returns the server's time of the change that makes a call {@code UNSURE}. */
  public long changedAt() {
    return detail;
  }

  /** Returns whether the entry that is {@code UNCHECKED} is locked or otherwise not evictable. */
  public boolean mustKeepEntry() {
    return detail != 0;
  }

  /** Returns the hold that is in the way of a call that is {@code REENTERED}. */
  public long ownHoldId() {
    return detail;
  }
}
