package dev.latchkey.internal.server.protocol.text;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.server.command.ItemLifetimes;
import dev.latchkey.internal.server.command.Unsigned;
import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The key and flags of a meta command, checked; and the flags of its reply, in the same order. */
final class MetaRequest {
  /** As in memcached, a command ignores the flags that only other commands use. */
  private static final String KNOWN = "bcfhklqstuvCDFIJLMNOPRT";

  private static final String BAD_TOKEN = "bad token in command line format";
  private static final int LONGEST_OPAQUE = 31;
  private static final char ALL = ' ';

  private final Map<Character, String> flags = new LinkedHashMap<>();
  private final String keyWord;
  final Key key;

  MetaRequest(String keyWord, CommandTokens tokens) {
    if (keyWord.isEmpty()) {
      throw RefusedCommandException.unknown();
    }
    while (tokens.hasNext()) {
      String word = tokens.next();
      char flag = word.charAt(0);
      String token = word.substring(1);
      check(flag, token);
      if (flags.put(flag, token) != null) {
        throw RefusedCommandException.client("duplicate flag");
      }
    }
    this.keyWord = keyWord;
    key = has('b') ? CommandTokens.key(decode(keyWord)) : CommandTokens.key(keyWord);
  }

  boolean has(char flag) {
    return flags.containsKey(flag);
  }

  /** Returns the token of an unsigned flag, such as the cas value {@code C}. */
  OptionalLong number(char flag) {
    String token = flags.get(flag);
    return token == null ? OptionalLong.empty() : Unsigned.parse(token);
  }

  /** Returns the token of {@code T}, {@code N} or {@code R}, or null without that flag. */
  @Nullable Duration lifetime(char flag, ItemLifetimes lifetimes) {
    String token = flags.get(flag);
    return token == null ? null : lifetimes.of(Long.parseLong(token));
  }

  /**
   * Returns the lifetime that the flags before this one have set, or null if none has. As in
   * memcached they apply from left to right, and {@code N} only to an item that it created.
   *
   * @param flag one that the request lacks, such as {@link #ALL}, stands after them all
   */
  private @Nullable Duration lifetimeBefore(char flag, boolean created, ItemLifetimes lifetimes) {
    Duration latest = null;
    for (char each : flags.keySet()) {
      if (each == flag) {
        break;
      } else if (each == 'T' || (each == 'N' && created)) {
        latest = lifetime(each, lifetimes);
      }
    }
    return latest;
  }

  /** Returns the lifetime of an item that {@code N} creates. */
  Duration lifetimeIfCreated(ItemLifetimes lifetimes) {
    return requireNonNull(lifetimeBefore(ALL, /* created= */ true, lifetimes));
  }

  /** Returns the seconds left, as that flag sees them, of an item that had this deadline. */
  long secondsLeftAt(
      char flag, boolean created, @Nullable Instant deadline, ItemLifetimes lifetimes) {
    return lifetimes.secondsLeft(lifetimeBefore(flag, created, lifetimes), deadline);
  }

  /** Returns the mode, which must be one of those allowed. The first of them is the default. */
  char mode(String allowed, String command) {
    char mode = flags.getOrDefault('M', allowed).charAt(0);
    if (allowed.indexOf(mode) < 0) {
      throw RefusedCommandException.client("invalid mode for " + command + " M token");
    }
    return mode;
  }

  /** Replies with a code, and only the flags that say which request it answers. */
  void reply(ReplyBuffer replies, String code) {
    addFlags(replies.add(code), Map.of());
    replies.endLine();
  }

  /** Starts the reply to a request that found or stored an item. */
  void beginHit(ReplyBuffer replies, Item item, Map<Character, Long> facts) {
    addFlags(has('v') ? replies.add("VA").word(item.size()) : replies.add("HD"), facts);
  }

  void endHit(ReplyBuffer replies, Item item) {
    replies.endLine();
    if (has('v')) {
      replies.data(item);
    }
  }

  /** Adds the key, the opaque token and those of the facts that were asked for. */
  void addFlags(ReplyBuffer replies, Map<Character, Long> facts) {
    flags.forEach(
        (flag, token) -> {
          if (flag == 'k') {
            replies.word("k").add(keyWord).add(has('b') ? " b" : "");
          } else if (flag == 'O') {
            replies.word("O").add(token);
          } else if (facts.containsKey(flag)) {
            replies.word(flag.toString() + facts.get(flag));
          }
        });
  }

  private static void check(char flag, String token) {
    if (KNOWN.indexOf(flag) < 0) {
      throw RefusedCommandException.client("invalid flag");
    } else if (flag == 'T' || flag == 'N' || flag == 'R') {
      CommandTokens.signed(token, BAD_TOKEN);
    } else if (flag == 'F') {
      CommandTokens.flags(token);
    } else if ((flag == 'C' || flag == 'D' || flag == 'J') && Unsigned.parse(token).isEmpty()) {
      throw RefusedCommandException.client(BAD_TOKEN);
    } else if (flag == 'M' && token.length() != 1) {
      throw RefusedCommandException.client("incorrect length for M token");
    } else if (flag == 'O' && token.length() > LONGEST_OPAQUE) {
      throw RefusedCommandException.client("opaque token too long");
    }
  }

  private static byte[] decode(String base64) {
    try {
      return Base64.getDecoder().decode(base64);
    } catch (IllegalArgumentException e) {
      throw RefusedCommandException.client("error decoding key");
    }
  }
}
