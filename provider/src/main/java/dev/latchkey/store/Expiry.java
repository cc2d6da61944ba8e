package dev.latchkey.store;

/**
 * The lifetime that a put gives its entry, for either way it may turn out.
 *
 * @param onCreate if the key is absent, or its entry is past its deadline and alive only by a lock.
 *     For an absent key, 0 means that nothing is stored.
 * @param onUpdate if the key is present, or {@link #KEEP}
 * @param fixed whether access expiry must leave this lifetime alone
 * @param ceiling how long after this put access expiry can keep the entry alive, or {@link #NEVER}.
 *     It is finite only in a cache with both {@code expire-after-write} and {@code
 *     expire-after-access}.
 */
public record Expiry(long onCreate, long onUpdate, boolean fixed, long ceiling) {

  /** As a lifetime or a deadline: without end. */
  public static final long NEVER = Long.MAX_VALUE;

  /** As a lifetime: leave the deadline, and whether it is fixed, as they are. */
  public static final long KEEP = -1;

  /** JCache's default. */
  public static final Expiry ETERNAL = new Expiry(NEVER, KEEP, false);

  /** Creates an expiry with no ceiling. */
  public Expiry(long onCreate, long onUpdate, boolean fixed) {
    this(onCreate, onUpdate, fixed, NEVER);
  }

  /** Returns this expiry, with an update given the lifetime of a creation. */
  public Expiry restarting() {
    return new Expiry(onCreate, onCreate, fixed, ceiling);
  }

  /** Returns whether this may give an entry a deadline. */
  public boolean isFinite() {
    return onCreate != NEVER || (onUpdate != KEEP && onUpdate != NEVER);
  }

  /** Returns the time that is {@code lifetime} after {@code now}, or never if that is too late. */
  public static long deadline(long now, long lifetime) {
    long sum = now + lifetime;
    return lifetime == NEVER || sum < now ? NEVER : sum;
  }
}
