package dev.latchkey.internal.server.protocol.text;

import static dev.latchkey.internal.server.protocol.TransferBudget.SMALL_BYTES;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latchkey.internal.server.protocol.SessionState;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Gathers a request line. Each byte is searched once, however the line is split. */
final class LineReader {
  /** The limit for a line of keys to get. Any other line must be small. */
  static final int MAX_GET_LINE_BYTES = 4 << 20;

  private static final int KEPT_CAPACITY = 512;
  private static final Pattern RETRIEVAL = Pattern.compile(" *+g[ea]ts? ");

  private final SessionState state;
  private byte[] line = new byte[KEPT_CAPACITY];
  private int length;
  private int limit = SMALL_BYTES;

  LineReader(SessionState state) {
    this.state = state;
  }

  /** Returns whether no part of a line has been read. */
  boolean isEmpty() {
    return length == 0;
  }

  /** Returns whether a line is complete. It leaves input unread only if memory is short. */
  boolean tryRead(ByteBuf input) {
    while (input.isReadable()) {
      if (length == limit && !tryRaiseLimit()) {
        return false;
      }
      int available = Math.min(input.readableBytes(), limit - length);
      int before = input.bytesBefore(available, (byte) '\n');
      int count = before < 0 ? available : before + 1;
      if (length + count > line.length) {
        line = Arrays.copyOf(line, Math.min(limit, Math.max(2 * line.length, length + count)));
      }
      input.readBytes(line, length, count);
      length += count;
      state.inbound.moved(count);
      if (before >= 0) {
        return true;
      }
    }
    return false;
  }

  /** Returns the start of the next line without reading it. Call it only between requests. */
  CommandTokens peek(ByteBuf input) {
    int count = Math.min(input.readableBytes(), line.length);
    input.getBytes(input.readerIndex(), line, 0, count);
    return new CommandTokens(line, count > 1 && line[count - 2] == '\r' ? count - 2 : count);
  }

  /** Doubles the room, so that a line takes memory in proportion to its length. */
  private boolean tryRaiseLimit() {
    if (limit == MAX_GET_LINE_BYTES
        || !state.authenticated
        || !RETRIEVAL.matcher(new String(line, 0, SMALL_BYTES, ISO_8859_1)).lookingAt()) {
      throw RefusedCommandException.client("line too long").andClose();
    }
    boolean raised = state.inbound.tryTake(limit);
    limit *= raised ? 2 : 1;
    return raised;
  }

  /** Hands over the line that is complete. */
  CommandTokens take() {
    int end = length > 1 && line[length - 2] == '\r' ? length - 2 : length - 1;
    CommandTokens tokens = new CommandTokens(line, end);
    if (line.length > KEPT_CAPACITY) {
      line = new byte[KEPT_CAPACITY];
    }
    length = 0;
    limit = SMALL_BYTES;
    return tokens;
  }
}
