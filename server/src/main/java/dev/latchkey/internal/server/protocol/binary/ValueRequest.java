package dev.latchkey.internal.server.protocol.binary;

import dev.latchkey.internal.server.protocol.DataBlock;
import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.server.item.Item;
import io.netty.buffer.ByteBuf;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The rest of a request that brings a value.
 *
 * @param block the value
 * @param action what to do with it once it has come
 */
record ValueRequest(DataBlock block, Consumer<Item> action) implements PendingRequest {
  /** Returns the request that reads a value of that length. */
  static PendingRequest reading(SessionState state, int length, Consumer<Item> action) {
    return new ValueRequest(DataBlock.reading(state, length), action);
  }

  /** Returns the request that drops the value of a packet that has had its answer. */
  static PendingRequest skipping(SessionState state, int length) {
    return DataBlock.skipping(state, length)::read;
  }

  @Override
  public @Nullable PauseReason advance(ByteBuf input) {
    PauseReason paused = block.read(input);
    if (paused == null) {
      action.accept(block.take());
    }
    return paused;
  }
}
