package dev.latchkey.internal.heap;

import org.jspecify.annotations.Nullable;

/** A row's lock and hold, which few have, so they share one column. Guarded by its latch. */
final class RowClaims<K, V> {
  @Nullable Lease<K> lease;
  @Nullable HeapHold<K, V> hold;

  /** Whether eviction chose this entry, and has set it aside until it is no longer pinned. */
  boolean spared;

  /**
   * Whether this is a hold or a lock that began alone, and that its segment has not taken over. Its
   * end then leaves nothing to tidy up.
   */
  boolean undisturbed;
}
