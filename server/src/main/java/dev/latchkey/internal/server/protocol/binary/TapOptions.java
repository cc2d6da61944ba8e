package dev.latchkey.internal.server.protocol.binary;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a TAP client asks for.
 *
 * @param dump the items that there are, and then the end of the stream
 * @param backfill the items that there are, and the changes from now on
 * @param withItems false if it wants only vbuckets that are empty, as all but number 0 are
 * @param withAcks whether it acknowledges events when asked to
 * @param keysOnly whether it wants no values
 */
record TapOptions(
    boolean dump, boolean backfill, boolean withItems, boolean withAcks, boolean keysOnly) {
  private static final int BACKFILL = 0x01;
  private static final int DUMP = 0x02;
  private static final int VBUCKETS = 0x04;
  private static final int ACKS = 0x10;
  private static final int KEYS_ONLY = 0x20;
  private static final int NETWORK_ORDER = 0x100;
  private static final int SUPPORTED =
      BACKFILL | DUMP | VBUCKETS | ACKS | KEYS_ONLY | NETWORK_ORDER;

  /** Returns false for takeover and checkpoints, which promise what a lone cache cannot keep. */
  static boolean supports(int flags) {
    return (flags & ~SUPPORTED) == 0;
  }

  /**
   * Reads a request, or returns null if its value lacks what its flags announce. Items have no time
   * of writing, so a backfill from any time in the past has them all.
   */
  static @Nullable TapOptions parse(int flags, ByteBuffer value, Instant now) {
    try {
      boolean backfill =
          (flags & BACKFILL) != 0
              && Long.compareUnsigned(value.getLong(), now.getEpochSecond()) <= 0;
      boolean withItems = (flags & VBUCKETS) == 0 || coversVbucketZero(value);
      return new TapOptions(
          (flags & DUMP) != 0, backfill, withItems, (flags & ACKS) != 0, (flags & KEYS_ONLY) != 0);
    } catch (BufferUnderflowException e) {
      return null;
    }
  }

  /** An empty list means all. */
  private static boolean coversVbucketZero(ByteBuffer list) {
    int count = list.getChar();
    boolean covers = count == 0;
    for (int i = 0; i < count; i++) {
      covers |= list.getChar() == 0;
    }
    return covers;
  }
}
