package dev.latchkey.internal.server.protocol.text;

import dev.latchkey.internal.server.protocol.DataBlock;
import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rest of a storage command: its data, and the line end after it. */
final class StorageRequest implements PendingRequest {
  private static final String LINE_END = "\r\n";

  private final DataBlock block;
  private final @Nullable Consumer<Item> action;
  private int endBytesSeen;

  private StorageRequest(DataBlock block, @Nullable Consumer<Item> action) {
    this.block = block;
    this.action = action;
  }

  /**
   * Returns the request that reads the data, or skips it if the command is refused. Once its length
   * is known, no other fault in the line can make the data run as commands.
   *
   * @param command checks the rest of the line, and returns what to do with the data
   */
  static PendingRequest of(SessionState state, int length, Supplier<Consumer<Item>> command) {
    try {
      return new StorageRequest(DataBlock.reading(state, length), command.get());
    } catch (RefusedCommandException refused) {
      state.reply(refused.reply);
      return new StorageRequest(DataBlock.skipping(state, length), null);
    }
  }

  /** Refuses a value that {@link SessionState#admitValue} does not admit. */
  static void checkSize(SessionState state, int length, @Nullable Key overwritten) {
    if (!state.admitValue(length, overwritten)) {
      throw RefusedCommandException.tooLarge();
    }
  }

  @Override
  public @Nullable PauseReason advance(ByteBuf input) {
    PauseReason paused = block.read(input);
    if (paused != null) {
      return paused;
    }
    for (; endBytesSeen < LINE_END.length(); endBytesSeen++) {
      if (!input.isReadable()) {
        return PauseReason.NEEDS_INPUT;
      } else if (input.readByte() != LINE_END.charAt(endBytesSeen)) {
        throw RefusedCommandException.client("bad data chunk").andClose();
      }
    }
    if (action != null) {
      action.accept(block.take());
    }
    return null;
  }
}
