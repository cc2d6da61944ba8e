package dev.latchkey.internal.server.protocol;

import static dev.latchkey.internal.server.protocol.TransferBudget.SMALL_BYTES;

import dev.latchkey.internal.server.codec.ItemArrays;
import dev.latchkey.server.item.Item;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the value that a request brings, or skips it if the request was refused. Memory is taken
 * piece by piece as the bytes come, so a slow client has only what it has sent. Most values are one
 * piece, which is then the item.
 */
public final class DataBlock {
  private static final int PIECE_BYTES = 128 * 1024;
  private static final Item EMPTY = Item.of("");

  private final SessionState state;
  private final int length;
  private final boolean wanted;
  private final List<Item> fullPieces = new ArrayList<>();
  private Item piece = EMPTY;
  private int roomInPiece;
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
    while (received < length) {
      if (!input.isReadable()) {
        return PauseReason.NEEDS_INPUT;
      } else if (wanted && roomInPiece == 0 && !tryAddPiece()) {
        return PauseReason.NEEDS_MEMORY;
      }
      int count = Math.min(wanted ? roomInPiece : length - received, input.readableBytes());
      if (wanted) {
        byte[] array = ItemArrays.of(piece);
        input.readBytes(array, array.length - roomInPiece, count);
        roomInPiece -= count;
        state.awaitedBytes = roomInPiece;
      } else {
        input.skipBytes(count);
      }
      received += count;
      state.inbound.moved(count);
    }
    return null;
  }

  /** Hands over the value, which has come whole. */
  public Item take() {
    Item item = fullPieces.isEmpty() ? piece : joinPieces();
    piece = EMPTY;
    state.inbound.pin();
    state.context.flusher.flushIfDue();
    return item;
  }

  private boolean tryAddPiece() {
    int size = Math.min(length - received, PIECE_BYTES);
    if (length > SMALL_BYTES && !state.inbound.tryTake(size)) {
      return false;
    } else if (received > 0) {
      fullPieces.add(piece);
    }
    piece = ItemArrays.blank(size);
    roomInPiece = size;
    return true;
  }

  private Item joinPieces() {
    fullPieces.add(piece);
    Item whole = ItemArrays.blank(length);
    int offset = ItemArrays.start(whole);
    for (Item each : fullPieces) {
      each.copyTo(0, ItemArrays.of(whole), offset, each.size());
      offset += each.size();
    }
    fullPieces.clear();
    return whole;
  }
}
