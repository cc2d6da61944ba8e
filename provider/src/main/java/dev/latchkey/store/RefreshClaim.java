package dev.latchkey.store;

/**
 * The turn to reload one version of an entry. It is only the time before which no other reload
 * begins, so it keeps no reader or writer waiting, and ends with that version.
 */
public interface RefreshClaim {
  /** Returns how often this version was claimed before. A store may stop counting at 15. */
  int earlierTries();

  /**
   * Lets the next reload begin {@code span} from now, unless another has begun since this one. That
   * both renews the claim and ends it with a back-off.
   */
  void postpone(long span);
}
