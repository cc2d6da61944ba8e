package dev.latchkey.internal.server.protocol.binary;

import static dev.latchkey.internal.server.protocol.TransferBudget.SMALL_BYTES;

import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.server.item.Item;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * TAP, from its request to the end of the connection. Events are made only when those before them
 * have been sent, so a slow reader takes no more memory here.
 *
 * <p>A dump says that it is complete by closing the connection, so <b>no other ending may look like
 * that</b>. A stream that fails ends with {@link TapEvents#abort} and an error. Where there is no
 * time for that, as when the process is killed, the connection is reset: see {@link
 * SessionState#closeMeansSuccess}.
 */
final class TapStream implements PendingRequest {
  private final PacketHead ack = new PacketHead();
  private final SessionState state;
  private final PacketHead request;
  private final Responses responses;
  private TapEvents events;

  /**
   * What is still to be read of a packet's body: first the request's, then an acknowledgement's.
   */
  private @Nullable PendingRequest body;

  private @Nullable TapSource source;
  private boolean begun;
  private boolean sentAll;

  TapStream(SessionState state, PacketHead request, Responses responses) {
    this.state = state;
    this.request = request;
    this.responses = responses;
    state.closeMeansSuccess = true;
    events = new TapEvents(state.replies, /* withAcks= */ false);
    if (request.valueLength() > SMALL_BYTES) {
      abort(ErrorStatus.TOO_LARGE, "A TAP request's value can have " + SMALL_BYTES + " bytes.");
    } else {
      body = ValueRequest.reading(state, request.valueLength(), this::open);
    }
  }

  @Override
  public @Nullable PauseReason advance(ByteBuf input) {
    if (!begun) {
      begun = true; // The connection learns between turns that it must end by a reset.
      return PauseReason.HAS_MORE;
    }
    try {
      read(input);
      if (state.finished) {
        return null;
      }
      return source == null ? PauseReason.NEEDS_INPUT : send(source);
    } catch (FeedGapException gap) {
      abort(ErrorStatus.TEMPORARY, String.valueOf(gap.getMessage()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      abortForShutdown();
    } catch (RuntimeException failure) {
      abort(ErrorStatus.TEMPORARY, state.report(failure));
    }
    return null;
  }

  @Override
  public boolean isSlow() {
    return true;
  }

  @Override
  public void close() {
    if (source != null) {
      source.close();
    }
  }

  private void open(Item value) {
    int flags = (int) request.extraInt(0);
    Instant now = state.context.lifetimes.clock().instant();
    TapOptions options = TapOptions.parse(flags, ByteBuffer.wrap(value.bytes()), now);
    if (!TapOptions.supports(flags)) {
      abort(ErrorStatus.UNSUPPORTED, "TAP has no takeover or checkpoints here. Use backfill.");
    } else if (options == null) {
      abort(ErrorStatus.INVALID, "The TAP request lacks a value that its flags announce.");
    } else {
      events = new TapEvents(state.replies, options.withAcks());
      source = TapSource.open(state, options, events);
    }
  }

  private void read(ByteBuf input) {
    while (!state.finished && (body == null || body.advance(input) == null)) {
      body = null;
      if (state.finished || !ack.tryRead(input)) {
        return;
      } else if (ack.magic() != PacketHead.RESPONSE_MAGIC || !ack.isFramed()) {
        abort(ErrorStatus.INVALID, "A TAP connection takes nothing but acknowledgements.");
      } else if (ack.status() != 0) {
        abort(ErrorStatus.UNSUPPORTED, "An event that was refused cannot be sent again.");
      } else {
        events.acknowledge(ack.opaque());
        body = ValueRequest.skipping(state, ack.valueLength());
      }
    }
  }

  private @Nullable PauseReason send(TapSource from) throws InterruptedException {
    if (sentAll) {
      state.finished = events.isAcknowledged();
      return state.finished ? null : PauseReason.NEEDS_INPUT;
    } else if (state.closeAfterRequest && !from.isSendingItems()) {
      abortForShutdown();
      return null;
    } else if (events.isTooFarAhead()) {
      return PauseReason.NEEDS_INPUT;
    } else if (!state.replies.isEmpty()) {
      return PauseReason.HAS_MORE;
    } else if (!state.replies.tryMakeRoom()) {
      return PauseReason.NEEDS_MEMORY;
    }
    sentAll = !from.sendSome();
    return PauseReason.HAS_MORE;
  }

  private void abortForShutdown() {
    abort(ErrorStatus.TEMPORARY, "The connection is closing, and later changes will be missed.");
  }

  private void abort(ErrorStatus status, String reason) {
    state.warn("has a TAP stream that ends incomplete.", new IllegalStateException(reason));
    events.abort();
    responses.error(status, reason);
    state.finished = true;
  }
}
