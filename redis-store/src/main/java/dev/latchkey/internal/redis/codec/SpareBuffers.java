package dev.latchkey.internal.redis.codec;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A few buffers that encoding borrows, since growing a new one for each value allocates several
 * times its size. They are not thread-local, so their number does not grow with the threads'.
 */
final class SpareBuffers {
  private static final int NEW_BYTES = 1 << 10;
  private static final int MAX_KEPT_BYTES = 1 << 16;
  private static final int COUNT = 32;

  /** Keeps the slots on cache lines of their own. */
  private static final int SPACING = 16;

  private static final AtomicReferenceArray<byte @Nullable []> SLOTS =
      new AtomicReferenceArray<>(COUNT * SPACING);

  private SpareBuffers() {}

  /** Returns a buffer with any contents, which no other thread has. */
  static byte[] borrow() {
    byte[] spare = SLOTS.getAndSet(slot(), null);
    return spare != null ? spare : new byte[NEW_BYTES];
  }

  /** Takes a buffer that the caller will not touch again. */
  static void giveBack(byte[] buffer) {
    if (buffer.length <= MAX_KEPT_BYTES) {
      SLOTS.setRelease(slot(), buffer);
    }
  }

  private static int slot() {
    return ((int) Thread.currentThread().getId() & (COUNT - 1)) * SPACING;
  }
}
