package dev.latchkey.store;

import java.util.Set;
import java.util.stream.Stream;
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

  /** Returns the tags that this names. One that is of both kinds comes twice. */
  public Stream<String> stream() {
    return given == null ? derived.stream() : Stream.concat(given.stream(), derived.stream());
  }
}
