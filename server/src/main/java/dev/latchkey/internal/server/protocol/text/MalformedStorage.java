package dev.latchkey.internal.server.protocol.text;

import dev.latchkey.internal.server.command.Unsigned;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.SessionState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a storage line that has the wrong number of words, and finds where the next request
 * starts. memcached always takes the next line for it, and so runs the data as commands. Here the
 * data is skipped if the line shows its length, and the connection is closed if that is in doubt.
 */
final class MalformedStorage {
  private static final int NUMBERS = 3; // Flags, exptime and length.

  private MalformedStorage() {}

  /**
   * Refuses a classic command. Its numbers can be in their usual place, as when a word after them
   * is missing or extra, or at the end, as when the key is empty or has spaces.
   *
   * @param wordsAfterLength 1 for {@code cas}, and otherwise 0
   */
  static PendingRequest refuse(SessionState state, CommandTokens tokens, int wordsAfterLength) {
    List<String> words = new ArrayList<>();
    while (tokens.hasNext()) {
      words.add(tokens.next());
    }
    String usual = lengthAfter(words, 1);
    String atEnd = lengthAfter(words, words.size() - wordsAfterLength - NUMBERS);
    String length = usual == null ? atEnd : usual;
    if (length == null && words.size() <= NUMBERS && !mayEndInLength(words)) {
      throw withoutLength(state, RefusedCommandException.unknown());
    } else if (length == null || (atEnd != null && !atEnd.equals(length))) {
      throw RefusedCommandException.unknown().andClose();
    }
    // memcached takes one extra word to stand for noreply, and stumbles only over the others.
    boolean oneExtra = words.size() == 1 + NUMBERS + wordsAfterLength + 1;
    return StorageRequest.of(
        state,
        CommandTokens.blockLength(length),
        () -> {
          throw oneExtra ? RefusedCommandException.badFormat() : RefusedCommandException.unknown();
        });
  }

  /** Refuses a meta set that ends before its length. */
  static RefusedCommandException refuseMeta(SessionState state, String keyWord) {
    if (mayEndInLength(List.of(keyWord))) {
      return RefusedCommandException.badFormat().andClose();
    }
    return withoutLength(
        state,
        keyWord.isEmpty()
            ? RefusedCommandException.unknown()
            : RefusedCommandException.badFormat());
  }

  /** A line that announces no data should have none, but the next line will tell. */
  private static RefusedCommandException withoutLength(
      SessionState state, RefusedCommandException refusal) {
    state.mayBeInsideData = true;
    return refusal;
  }

  private static boolean mayEndInLength(List<String> words) {
    return !words.isEmpty() && Unsigned.parse(words.get(words.size() - 1)).orElse(0) != 0;
  }

  /** Returns the last of the three numbers that start at that index, or null if they do not. */
  private static @Nullable String lengthAfter(List<String> words, int first) {
    boolean areNumbers =
        first >= 0
            && first + NUMBERS <= words.size()
            && words.subList(first, first + NUMBERS).stream().allMatch(w -> w.matches("-?\\d+"));
    return areNumbers ? words.get(first + NUMBERS - 1) : null;
  }
}
