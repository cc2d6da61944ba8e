package dev.latchkey.internal.server.command;

import dev.latchkey.server.item.Key;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * Remembers when items were last used through this server, and whether they have been read, for the
 * meta flags {@code h} and {@code l}.
 *
 * <p>Items do not hold this themselves: it would make each larger, and on Redis turn every read
 * into a write. It is a table of fixed size instead, which exists only once a client has asked, so
 * other servers pay nothing. A key has a slot in one small bucket, and takes that of the key which
 * has been idle longest. A slot is one word, so threads that race can lose a use but never mix two.
 */
public final class ReadHistory {
  private static final int BUCKET_SLOTS = 8;
  private static final int FEWEST_SLOTS = 1 << 16;
  private static final int MOST_SLOTS = 1 << 22;

  // A slot has, from its high bits down: a fingerprint of the key, the low bits of the version,
  // whether that version was read, and the seconds from the start to the last use, plus one.
  private static final long KEY_MASK = -1L << 44;
  private static final int VERSION_SHIFT = 30;
  private static final long VERSION_MASK = ~KEY_MASK & (-1L << VERSION_SHIFT);
  private static final long FETCHED = 1L << 29;
  private static final long SECONDS_MASK = FETCHED - 1;

  /**
   * An item's last use.
   *
   * @param fetched whether it has been read since it was written
   * @param unixTime when it was last read or written
   * @param idleSeconds how long ago that is
   */
  public record LastUse(boolean fetched, long unixTime, long idleSeconds) {}

  private final InstantSource clock;
  private final long startSecond;
  private final int slotCount;
  private volatile @Nullable AtomicLongArray slots;

  /** Prepares to remember about that many items. */
  public ReadHistory(InstantSource clock, long expectedItems) {
    this.clock = clock;
    startSecond = clock.millis() / 1000;
    slotCount =
        (int) Long.highestOneBit(Math.max(FEWEST_SLOTS, Math.min(expectedItems, MOST_SLOTS)));
  }

  /** Starts to remember, unless it already does. */
  public void start() {
    if (slots == null) {
      synchronized (this) {
        slots = slots == null ? new AtomicLongArray(slotCount) : slots;
      }
    }
  }

  /** Notes that a version was read now, or else written. */
  public void record(Key key, long version, boolean fetched) {
    AtomicLongArray table = slots;
    if (table != null) {
      long hash = hash(key);
      long seconds = Math.max(0, clock.millis() / 1000 - startSecond) + 1;
      table.setOpaque(
          slotFor(table, hash),
          identity(hash, version) | (fetched ? FETCHED : 0) | (seconds & SECONDS_MASK));
    }
  }

  /**
   * Returns a version's last use. One that is not known counts as unread since the server began.
   */
  public LastUse lastUse(Key key, long version) {
    AtomicLongArray table = slots;
    long hash = hash(key);
    long slot = table == null ? 0 : table.getOpaque(slotFor(table, hash));
    boolean known = slot != 0 && (slot & (KEY_MASK | VERSION_MASK)) == identity(hash, version);
    long time = startSecond + (known ? (slot & SECONDS_MASK) - 1 : 0);
    return new LastUse(
        known && (slot & FETCHED) != 0, time, Math.max(0, clock.millis() / 1000 - time));
  }

  /** Returns the key's slot, or else the one in its bucket that has been idle longest. */
  private int slotFor(AtomicLongArray table, long hash) {
    int first = (int) (hash >>> 20) & (slotCount - BUCKET_SLOTS);
    int idlest = first;
    for (int i = first; i < first + BUCKET_SLOTS; i++) {
      long slot = table.getOpaque(i);
      if (((slot ^ hash) & KEY_MASK) == 0) {
        return i;
      } else if ((slot & SECONDS_MASK) < (table.getOpaque(idlest) & SECONDS_MASK)) {
        idlest = i;
      }
    }
    return idlest;
  }

  private static long identity(long hash, long version) {
    return (hash & KEY_MASK) | ((version << VERSION_SHIFT) & VERSION_MASK);
  }

  private static long hash(Key key) {
    return key.hashCode() * 0x9e3779b97f4a7c15L;
  }
}
