package dev.latchkey.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.Set;

/** What a tag may be, and how many one write may give. The rules are the same on every store. */
final class TagRules {
  static final int MOST_TAGS = 64;
  static final int MOST_BYTES = 1024;

  /** A character takes at most this many bytes of UTF-8. */
  private static final int BYTES_PER_CHAR = 3;

  private final String subject;

  /** Creates the rules, whose messages begin with the subject. */
  TagRules(String subject) {
    this.subject = subject;
  }

  /** Checks the tags of one write, and returns each once. */
  Set<String> ofEntry(Collection<String> tags) {
    Set<String> distinct = each(tags);
    checkCount(distinct.size());
    return distinct;
  }

  /** Checks any number of tags, and returns each once. */
  Set<String> each(Collection<String> tags) {
    if (tags == null) {
      throw new NullPointerException(subject + ": the tags are null. Use an empty set for none.");
    }
    tags.forEach(this::check);
    return Set.copyOf(tags);
  }

  void checkCount(long count) {
    if (count > MOST_TAGS) {
      throw refuse(
          "a write can give an entry at most %d tags, not %d. Use fewer and broader ones"
              .formatted(MOST_TAGS, count));
    }
  }

  String check(String tag) {
    if (tag == null) {
      throw new NullPointerException(subject + ": a tag is null.");
    } else if (tag.isEmpty()) {
      throw refuse("a tag is empty");
    } else if (tag.length() > MOST_BYTES / BYTES_PER_CHAR
        && (tag.length() > MOST_BYTES || tag.getBytes(UTF_8).length > MOST_BYTES)) {
      throw refuse("a tag has more than " + MOST_BYTES + " bytes in UTF-8. Use a hash of it");
    } else if (hasSurrogates(tag) && !UTF_8.newEncoder().canEncode(tag)) {
      throw refuse("a tag has half a surrogate pair, so a store could confuse it with another");
    }
    return tag;
  }

  private static boolean hasSurrogates(String tag) {
    for (int i = 0; i < tag.length(); i++) {
      if (Character.isSurrogate(tag.charAt(i))) {
        return true;
      }
    }
    return false;
  }

  private IllegalArgumentException refuse(String reason) {
    return new IllegalArgumentException(subject + ": " + reason + ".");
  }
}
