package dev.latchkey.internal.heap.eviction;

/**
 * Java has no prefetch instruction, so a prefetch is some ordinary loads, and their sum ends here.
 * They may race with writers, which does no harm to a hint.
 */
public final class Loads {
  /** Never read. That it may be written keeps the compiler from dropping the loads. */
  @SuppressWarnings("unused")
  private static int sink;

  private Loads() {}

  /** Makes the loads that went into a sum count as needed. */
  public static void keep(int sum) {
    if (sum == Integer.MIN_VALUE) {
      sink = sum;
    }
  }
}
