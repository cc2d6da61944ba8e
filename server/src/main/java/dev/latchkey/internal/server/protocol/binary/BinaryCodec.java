package dev.latchkey.internal.server.protocol.binary;

import dev.latchkey.internal.server.command.CacheFullException;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.RequestCodec;
import dev.latchkey.internal.server.protocol.ServerStats;
import dev.latchkey.internal.server.protocol.ServerStats.Counter;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import java.util.Map;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The binary protocol: checks each packet, routes it, and runs the commands that are about the
 * server itself.
 *
 * <p>A packet states its own length, so a request that is refused can be skipped. As in memcached,
 * one whose parts do not fit its command still ends the connection: its sender's idea of the
 * protocol is not ours.
 */
public final class BinaryCodec implements RequestCodec {
  private final PacketHead request = new PacketHead();
  private final SessionState state;
  private final Responses responses;
  private final BinaryReads reads;
  private final BinaryWrites writes;

  /** Speaks for that session. */
  public BinaryCodec(SessionState state) {
    this.state = state;
    responses = new Responses(request, state.replies);
    reads = new BinaryReads(state, request, responses);
    writes = new BinaryWrites(state, request, responses);
  }

  /** Returns whether a connection that begins with this byte speaks the binary protocol. */
  public static boolean beginsWith(byte first) {
    return Byte.toUnsignedInt(first) == PacketHead.REQUEST_MAGIC;
  }

  @Override
  public boolean tryReadHead(ByteBuf input) {
    return request.tryRead(input);
  }

  @Override
  public @Nullable Key guessKey(ByteBuf input) {
    return request.peekKey(input);
  }

  @Override
  public boolean isInsideHead() {
    return request.isPartial();
  }

  @Override
  public @Nullable PendingRequest begin() {
    Opcode opcode = request.opcode();
    if (request.magic() != PacketHead.REQUEST_MAGIC) {
      state.warn("sent something other than a request in the binary protocol. Closing it.", null);
      state.finished = true;
      return null;
    } else if (!state.authenticated && !opcode.isOpenToAll()) {
      return refuseAndClose(ErrorStatus.UNAUTHENTICATED);
    } else if (!request.isFramed()
        || !opcode.accepts(request.extrasLength(), request.keyLength(), request.valueLength())) {
      return refuseAndClose(ErrorStatus.INVALID);
    }
    return switch (opcode) {
      case GET, GETK, GAT, GATK, TOUCH, GET_LOCKED -> reads;
      case SET, ADD, REPLACE, APPEND, PREPEND -> writes.beginStore();
      case SASL_LIST, SASL_AUTH, SASL_STEP -> SaslPlain.begin(state, request, responses);
      case TAP_CONNECT -> new TapStream(state, request, responses);
      case FLUSH -> PendingRequest.slow(this::flush);
      case UNKNOWN -> {
        responses.error(ErrorStatus.UNKNOWN_COMMAND);
        yield ValueRequest.skipping(state, request.valueLength());
      }
      default -> {
        carryOut(opcode);
        yield null;
      }
    };
  }

  /** spymemcached reconnects on an internal error, which would not bring a store back. */
  @Override
  public void fail(RuntimeException failure) {
    ErrorStatus ofCache =
        failure instanceof CacheFullException ? ErrorStatus.OUT_OF_MEMORY : ErrorStatus.TEMPORARY;
    responses.error(
        failure instanceof CacheException ? ofCache : ErrorStatus.INTERNAL, state.report(failure));
  }

  private void carryOut(Opcode opcode) {
    switch (opcode) {
      case DELETE -> writes.delete();
      case INCREMENT, DECREMENT -> writes.arithmetic(/* up= */ opcode == Opcode.INCREMENT);
      case UNLOCK_KEY -> writes.unlock();
      case STAT -> stats(request.name());
      case VERSION -> responses.text("", ServerStats.VERSION);
      default -> {
        responses.done(0);
        state.finished = opcode == Opcode.QUIT;
      }
    }
  }

  private void flush() {
    state.count(Counter.CMD_FLUSH);
    state.context.flusher.flushAt(request.extraInt(0));
    responses.done(0);
  }

  private void stats(String group) {
    state.context.flusher.flushIfDue();
    if (group.equals("reset")) {
      state.context.stats.reset();
    } else {
      Map<String, Object> figures = state.context.statGroups.named(group);
      if (figures == null) {
        responses.error(ErrorStatus.NOT_FOUND);
        return;
      }
      figures.forEach((name, value) -> responses.text(name, value.toString()));
    }
    responses.done(0);
  }

  private @Nullable PendingRequest refuseAndClose(ErrorStatus status) {
    if (request.opcode() == Opcode.TAP_CONNECT) {
      new TapEvents(state.replies, /* withAcks= */ false).abort();
    }
    responses.error(status);
    state.finished = true;
    return null;
  }
}
