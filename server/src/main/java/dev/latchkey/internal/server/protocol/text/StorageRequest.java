package dev.latchkey.internal.server.protocol.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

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

  private final SessionState state;
  private final DataBlock block;
  private final @Nullable Consumer<Item> action;
  private int endBytesSeen;
  private boolean overlong;

  private StorageRequest(SessionState state, DataBlock block, @Nullable Consumer<Item> action) {
    this.state = state;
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
      return new StorageRequest(state, DataBlock.reading(state, length), command.get());
    } catch (RefusedCommandException refused) {
      state.reply(refused.reply);
      return new StorageRequest(state, DataBlock.skipping(state, length), null);
    }
  }

  /** Refuses a value that is too large, as {@link SessionState#refuseValue} describes. */
  static void checkSize(SessionState state, int length, @Nullable Key overwritten) {
    if (length > state.context.limits.maxItemSize()) {
      state.refuseValue(overwritten);
      throw RefusedCommandException.tooLarge();
    }
  }

  @Override
  public @Nullable PauseReason advance(ByteBuf input) {
    PauseReason paused = block.read(input);
    if (paused != null) {
      return paused;
    }
    while (endBytesSeen < LINE_END.length() && !overlong) {
      if (!input.isReadable()) {
        return PauseReason.NEEDS_INPUT;
      } else if (input.getByte(input.readerIndex()) == LINE_END.charAt(endBytesSeen)) {
        input.skipBytes(1);
        endBytesSeen++;
      } else {
        refuseChunk();
      }
    }
    if (overlong) {
      return skipRestOfLine(input);
    } else if (action != null) {
      action.accept(block.take());
    }
    return null;
  }

  /**
   * Data that is longer than announced, as when a client counts characters for bytes, ends with its
   * line. But if it has had a line break, it has several lines or has run into the next request,
   * and there is no telling where that starts.
   */
  private void refuseChunk() {
    state.mayBeInsideData = true;
    RefusedCommandException refusal = RefusedCommandException.client("bad data chunk");
    if (action == null || hasLineBreak(block.take())) {
      throw refusal.andClose();
    }
    state.reply(refusal.reply);
    state.inbound.release();
    overlong = true;
  }

  private static boolean hasLineBreak(Item data) {
    return new String(data.bytes(), ISO_8859_1).indexOf('\n') >= 0;
  }

  private static @Nullable PauseReason skipRestOfLine(ByteBuf input) {
    int before = input.bytesBefore((byte) '\n');
    input.skipBytes(before < 0 ? input.readableBytes() : before + 1);
    return before < 0 ? PauseReason.NEEDS_INPUT : null;
  }
}
