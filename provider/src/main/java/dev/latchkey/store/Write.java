package dev.latchkey.store;

import org.jspecify.annotations.Nullable;

/**
 * A put or a delete, and what must be true for it to happen.
 *
 * @param value what to store, or null to delete
 * @param expiry the lifetime of what is stored
 * @param condition what the entry must be like
 * @param version the version that {@link Condition#VERSION} asks for
 * @param token the token of the lock that this write needs and ends, or 0
 * @param returnsPrevious whether the outcome must carry the entry that was there
 * @param watch if the put is outdated by this, its outcome is {@code CANCELLED}. A load, which is a
 *     write {@link #ifAbsent} or {@link #ifVersion}, or a load's commit, then changes nothing, and
 *     it never ends a lock. Any other put deletes the key instead.
 * @param tags the tags of what is stored, or null to keep all that the entry has
 * @param <V> the type of the value
 */
public record Write<V>(
    @Nullable Packed<V> value,
    Expiry expiry,
    Condition condition,
    long version,
    long token,
    boolean returnsPrevious,
    @Nullable Watch watch,
    @Nullable EntryTags tags) {

  /** What a write asks of the entry that it finds. */
  public enum Condition {
    ANY,
    ABSENT,
    PRESENT,
    VERSION
  }

  /** Returns an unconditional put. */
  public static <V> Write<V> put(Packed<V> value, Expiry expiry) {
    return new Write<>(
        value, expiry, Condition.ANY, 0, 0, /* returnsPrevious= */ false, null, null);
  }

  /** Returns an unconditional delete. */
  public static <V> Write<V> delete() {
    return new Write<>(
        null, Expiry.ETERNAL, Condition.ANY, 0, 0, /* returnsPrevious= */ false, null, null);
  }

  /** Returns this write, for an absent key only. */
  public Write<V> ifAbsent() {
    return new Write<>(value, expiry, Condition.ABSENT, 0, token, returnsPrevious, watch, tags);
  }

  /** Returns this write, for a present key only. */
  public Write<V> ifPresent() {
    return new Write<>(value, expiry, Condition.PRESENT, 0, token, returnsPrevious, watch, tags);
  }

  /** Returns this write, for an entry with that version only. */
  public Write<V> ifVersion(long expected) {
    return new Write<>(
        value, expiry, Condition.VERSION, expected, token, returnsPrevious, watch, tags);
  }

  /** Returns this write, as the last act of that lock. */
  public Write<V> unlocking(long lockToken) {
    return new Write<>(value, expiry, condition, version, lockToken, returnsPrevious, watch, tags);
  }

  /** Returns this write, asking for the entry that was there. */
  public Write<V> returningPrevious() {
    return new Write<>(
        value, expiry, condition, version, token, /* returnsPrevious= */ true, watch, tags);
  }

  /** Returns this write with another expiry. */
  public Write<V> expiring(Expiry other) {
    return new Write<>(value, other, condition, version, token, returnsPrevious, watch, tags);
  }

  /** Returns this write with a watch, or with none. */
  public Write<V> watching(@Nullable Watch since) {
    return since == watch
        ? this
        : new Write<>(value, expiry, condition, version, token, returnsPrevious, since, tags);
  }

  /** Returns this write with those tags. */
  public Write<V> tagged(EntryTags other) {
    return new Write<>(value, expiry, condition, version, token, returnsPrevious, watch, other);
  }

  /**
   * Returns whether this is the result of a refresh: a load that replaces or deletes one version.
   * It leaves a fixed lifetime as it is, unless its own is fixed too.
   */
  public boolean isReload() {
    return watch != null && condition == Condition.VERSION;
  }

  /** Returns how this write meets a hold, when it goes straight to the store. */
  public Intent intent() {
    if (value == null && condition == Condition.ANY) {
      return token == 0 && !returnsPrevious ? Intent.REMOVE : Intent.REMOVE_IN_TURN;
    }
    if ((watch != null && condition == Condition.ABSENT) || isReload()) {
      return Intent.COMPLETE_LOAD;
    }
    return token == 0 && watch == null ? Intent.WRITE : Intent.WRITE_OVER_LOAD;
  }

  /** Returns whether the condition holds for an entry with this version, 0 being no entry. */
  public boolean accepts(long currentVersion) {
    if (condition == Condition.ANY) {
      return true;
    }
    return currentVersion == 0
        ? condition == Condition.ABSENT
        : condition == Condition.PRESENT
            || (condition == Condition.VERSION && currentVersion == version);
  }
}
