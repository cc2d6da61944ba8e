package dev.latchkey.internal.heap;

import dev.latchkey.store.Expiry;

/** The time from which an entry may be reloaded, with the tries so far in its lowest four bits. */
final class NextReload {
  private static final int MOST_TRIES = 15;

  private NextReload() {}

  /** Returns the word for a reload that may begin {@code span} after {@code now}. */
  static long after(long now, long span, int tries) {
    return (Expiry.deadline(now, span) & ~MOST_TRIES) | Math.min(tries, MOST_TRIES);
  }

  static int tries(long nextReload) {
    return (int) (nextReload & MOST_TRIES);
  }

  static boolean hasCome(long nextReload, long now) {
    return (nextReload & ~MOST_TRIES) <= now;
  }
}
