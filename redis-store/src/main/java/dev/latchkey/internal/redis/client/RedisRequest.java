package dev.latchkey.internal.redis.client;

import java.util.AbstractList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Commands for the primary of one slot, which are sent together.
 *
 * @param subject how an error message begins
 * @param commands makes them for each attempt, given the clock of the connection that it takes. The
 *     list's elements are not read until they are about to be written.
 * @param script the source of the script, if the one command is its {@code EVALSHA}
 * @param repeatable whether running the commands twice does no harm
 * @param serverTime finds the server's time in the replies, in microseconds, or returns 0
 * @param onReplies sees replies without errors, before any later reply of the same server is handed
 *     out. It runs on the thread that reads them, and must not block.
 */
public record RedisRequest(
    String subject,
    int slot,
    Function<ServerClock, List<byte[][]>> commands,
    @Nullable String script,
    boolean repeatable,
    ToLongFunction<List<?>> serverTime,
    Consumer<List<?>> onReplies) {

  /** Returns a list of one command, which is asked for when the connection is ready to write it. */
  public static List<byte[][]> whenWritten(Supplier<byte[][]> command) {
    return new AbstractList<>() {
      @Override
      public byte[][] get(int index) {
        return command.get();
      }

      @Override
      public int size() {
        return 1;
      }
    };
  }

  /** Returns a request of commands that change nothing. */
  public static RedisRequest reading(String subject, int slot, byte[][]... commands) {
    return new RedisRequest(
        subject,
        slot,
        clock -> List.of(commands),
        /* script= */ null,
        /* repeatable= */ true,
        replies -> 0,
        replies -> {});
  }
}
