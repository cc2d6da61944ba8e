package dev.latchkey.internal.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes commands, and takes replies apart. A reply is bytes, a number, a list or null. */
public final class Resp {
  private Resp() {}

  /** An error reply. */
  record Refusal(String message) {
    /** Returns the word in capitals with which the message begins. */
    String code() {
      return message.split(" ", 2)[0];
    }

    /** Returns whether the command is forbidden or unknown, and not just refused for now. */
    boolean isForGood() {
      return code().equals("NOPERM") || code().equals("ERR");
    }
  }

  /** Returns a command of byte arrays as they are, and of anything else as text. */
  public static byte[][] command(Object... words) {
    byte[][] command = new byte[words.length][];
    for (int i = 0; i < words.length; i++) {
      command[i] = words[i] instanceof byte[] bytes ? bytes : bytes(words[i].toString());
    }
    return command;
  }

  /** Returns the text in UTF-8. */
  public static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  /** Returns a string or a number as text, and null as empty. */
  public static String text(@Nullable Object reply) {
    return reply instanceof byte[] bytes
        ? new String(bytes, UTF_8)
        : reply == null ? "" : reply.toString();
  }

  /** Returns a number, also one that came as a string. */
  public static long number(@Nullable Object reply) {
    return reply instanceof Long number ? number : Long.parseLong(text(reply));
  }

  /** Returns a list, and null as an empty one. */
  public static List<?> list(@Nullable Object reply) {
    return reply == null ? List.of() : (List<?>) reply;
  }
}
