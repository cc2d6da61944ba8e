package dev.latchkey.store;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The tags that a put gives its entry. The two kinds are alike to every lookup. A store keeps them
 * apart because an update outdates what was derived from the old value, but not what was given.
 *
 * @param given those that the caller named, or null to keep the ones that the entry was given
 * @param derived those that follow from the key and this value
 */
public record EntryTags(@Nullable Set<String> given, Set<String> derived) {
  /** Returns whether this names no tag. */
  public boolean isEmpty() {
    return derived.isEmpty() && (given == null || given.isEmpty());
  }

  /** Returns whether this names the tag. */
  public boolean contains(String tag) {
    return derived.contains(tag) || (given != null && given.contains(tag));
  }
}
