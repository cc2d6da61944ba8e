package dev.latchkey.locking;

import java.util.Objects;

/** Where a {@link ChangeFeed} begins. */
public sealed interface FeedStart {

  /** Begins with the next change. */
  static FeedStart now() {
    return new Now();
  }

  /**
   * Begins with the existing entries, as {@code CREATED}, interleaved with the live changes. A key
   * may be reported twice, but applying everything in order ends at the cache's contents.
   */
  static FeedStart snapshot() {
    return new Snapshot();
  }

  /** Resumes where {@link ChangeFeed#position()} was taken. */
  static FeedStart after(String position) {
    return new After(position);
  }

  /** The result of {@link #now()}. */
  record Now() implements FeedStart {}

  /** The result of {@link #snapshot()}. */
  record Snapshot() implements FeedStart {}

  /**
   * The result of {@link #after}.
   *
   * @param position what {@link ChangeFeed#position()} returned
   */
  record After(String position) implements FeedStart {
    /** Refuses a null position. */
    public After {
      Objects.requireNonNull(position, "position");
    }
  }
}
