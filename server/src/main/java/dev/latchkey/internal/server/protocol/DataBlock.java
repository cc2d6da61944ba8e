package dev.latchkey.internal.server.protocol;

import static dev.latchkey.internal.server.protocol.TransferBudget.SMALL_BYTES;
import static java.util.Objects.requireNonNull;

import dev.latchkey.server.item.Item;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Gathers the value that a request brings, or skips it if the request was refused. */
public final class DataBlock {
  private final SessionState state;
  private final int length;
  private final boolean wanted;
  private byte @Nullable [] data;
  private int received;

  private DataBlock(SessionState state, int length, boolean wanted) {
    this.state = state;
    this.length = length;
    this.wanted = wanted;
  }

  /** Returns a block that keeps that many bytes for {@link #take}. */
  public static DataBlock reading(SessionState state, int length) {
    return new DataBlock(state, length, /* wanted= */ true);
  }

  /** Returns a block that drops that many bytes. */
  public static DataBlock skipping(SessionState state, int length) {
    return new DataBlock(state, length, /* wanted= */ false);
  }

  /** Returns null once all the bytes have come, and otherwise why they have not. */
  public @Nullable PauseReason read(ByteBuf input) {
    if (wanted && data == null) {
      if (length > SMALL_BYTES && !input.isReadable()) {
        return PauseReason.NEEDS_INPUT;
      } else if (length > SMALL_BYTES && !state.inbound.tryTake(length)) {
        return PauseReason.NEEDS_MEMORY;
      }
      data = new byte[length];
    }
    if (received < length) {
      int count = Math.min(length - received, input.readableBytes());
      if (data == null) {
        input.skipBytes(count);
      } else {
        input.readBytes(data, received, count);
      }
      received += count;
      state.inbound.moved(count);
    }
    return received < length ? PauseReason.NEEDS_INPUT : null;
  }

  /** Hands over the value, which has come whole. */
  public Item take() {
    Item item = Item.of(requireNonNull(data));
    data = null;
    state.inbound.pin();
    state.context.flusher.flushIfDue();
    return item;
  }
}
