package dev.latchkey.internal.redis.script;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.latchkey.store.Expiry;

/**
 * The numbers of the stored format. An entry is a string: {@code L}, the format's version, its
 * flags (a byte each); its version and deadline, and if a flag says so its ceiling (eight each);
 * its value. In format 1 every entry has a ceiling and no flag but the first, so its entries are
 * read as they are.
 *
 * <p>Times are microseconds, because Lua's numbers are exact only up to {@link #NEVER}.
 */
public final class StoredFormat {
  static final int VERSION = 2;
  static final int FIRST_VERSION = 1;
  static final int FLAGS_AT = 2;
  static final int VERSION_AT = 3;
  static final int DEADLINE_AT = 11;
  static final int SHORT_HEADER = 19;
  static final int LONG_HEADER = 27;

  /** Reads do not extend the entry's lifetime. */
  static final int FLAG_FIXED = 1;

  /** A load created the entry, so it says nothing new about the database. */
  static final int FLAG_LOADED = 2;

  /** The entry has tags, which every writer must keep indexed. */
  static final int FLAG_TAGGED = 8;

  /** A near cache may have the entry, so whoever changes it has to invalidate that copy. */
  static final int FLAG_NEAR = 0x10;

  /** A cache that is not evictable wrote the entry, so nobody evicts it to make room. */
  static final int FLAG_KEPT = 0x20;

  /** The header has the latest deadline that reads may set. */
  static final int FLAG_CEILING = 0x40;

  /** The other bits are reserved, as docs/internals/redis-format.md lists. */
  static final int KNOWN_FLAGS =
      FLAG_FIXED | FLAG_LOADED | FLAG_TAGGED | FLAG_NEAR | FLAG_KEPT | FLAG_CEILING;

  /** A key's place in the index is a hash below this. */
  static final long PLACES = 1L << 52;

  /**
   * How many keys a bucket of the index has on average, at most. One that is about to split has
   * twice as many, and Redis packs up to 128.
   */
  static final int BUCKET_KEYS = 32;

  /** How long after an evictable entry's deadline Redis itself frees it. */
  static final long BACKSTOP_DELAY_MILLIS = MINUTES.toMillis(1);

  /** How long changes are recorded after the last reader has gone. */
  static final long UNREAD_LIFETIME_MICROS = DAYS.toMicros(7);

  /** By how much a sweep may be late before a notice asks for an earlier one. */
  static final long SWEEP_SLACK_MICROS = MILLISECONDS.toMicros(100);

  /** How far sweeps may fall behind before writes help them. */
  static final long SWEEP_LAG_MICROS = MILLISECONDS.toMicros(500);

  /** How long a waiter for a lock keeps its place in line without asking again. */
  static final long WAITER_LEASE_MICROS = MILLISECONDS.toMicros(1500);

  /** How long a partition remembers which key was removed. */
  static final long STAMP_LIFETIME_MICROS = MINUTES.toMicros(5);

  /** How many removed keys a partition remembers. */
  public static final int MOST_STAMPS = 50_000;

  /** How many removed tags a partition remembers. */
  public static final int MOST_TAG_STAMPS = 10_000;

  /** How long a key class's fingerprint may be written with, before it is registered again. */
  static final long FINGERPRINT_LEASE_MICROS = MINUTES.toMicros(1);

  /** How long after its last session a partition remembers that it was kept near. */
  static final long NEAR_MEMORY_MICROS = MINUTES.toMicros(10);

  /** How many invalidations a session can fall behind before it loses all its copies. */
  static final int MOST_INVALIDATIONS = 10_000;

  /** As a time, a span or a limit: none. */
  public static final long NEVER = 1L << 53;

  /** How many keys or changes one script or pipeline handles. */
  public static final int BATCH = 128;

  /** After how many bytes such a batch ends early. */
  public static final int BATCH_BYTES = 1 << 20;

  private StoredFormat() {}

  /**
   * Returns the size of the header that begins with these bytes, or 0 if it is of no known kind.
   */
  static int headerSize(short magic, byte flags) {
    if (magic == ('L' << 8 | VERSION) && (flags & ~KNOWN_FLAGS) == 0) {
      return (flags & FLAG_CEILING) == 0 ? SHORT_HEADER : LONG_HEADER;
    }
    return magic == ('L' << 8 | FIRST_VERSION) && (flags & ~FLAG_FIXED) == 0 ? LONG_HEADER : 0;
  }

  /** Converts a span, or {@link Expiry#KEEP}. It rounds up, so that only 0 becomes 0. */
  static long micros(long nanos) {
    return nanos <= 0 ? nanos : Math.min(NEVER, (nanos - 1) / 1000 + 1);
  }

  static long nanos(long micros) {
    return micros >= NEVER ? Expiry.NEVER : micros * 1000;
  }

  static long flag(boolean value) {
    return value ? 1 : 0;
  }
}
