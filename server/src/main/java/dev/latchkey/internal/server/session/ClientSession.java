package dev.latchkey.internal.server.session;

import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.internal.server.protocol.RequestCodec;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.protocol.ServerStats.Counter;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.internal.server.protocol.binary.BinaryCodec;
import dev.latchkey.internal.server.protocol.text.TextCodec;
import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One connection's conversation. It takes bytes in whatever pieces they come, carries out the
 * requests in order, and stops whenever its replies should be sent first. So a client that does not
 * read is simply not served.
 *
 * <p>Any thread may use a session, but only one at a time.
 */
public final class ClientSession {

  private final ServerContext context;
  private final SessionState state;
  private final ReplyBuffer replies;
  private @Nullable RequestCodec codec;
  private @Nullable PendingRequest pending;

  /**
   * Starts a session.
   *
   * @param client names the client in the log
   * @param disconnect closes the connection, from any thread and without waiting
   */
  public ClientSession(ServerContext context, Object client, Runnable disconnect) {
    this.context = context;
    state = new SessionState(context, client, disconnect);
    replies = state.replies;
  }

  /** Returns whether the next {@link #advance} or {@link #close} must stay off an event loop. */
  public boolean mayBlock() {
    return context.cacheMayBlock || (pending != null && pending.isSlow());
  }

  /** Works on the input, which may be empty, and leaves in it what it did not get to. */
  public PauseReason advance(ByteBuf input) {
    if (codec == null) {
      if (!input.isReadable()) {
        return state.closeAfterRequest ? PauseReason.FINISHED : PauseReason.NEEDS_INPUT;
      }
      boolean binary = BinaryCodec.beginsWith(input.getByte(input.readerIndex()));
      codec = binary ? new BinaryCodec(state) : new TextCodec(state);
    }
    replies.releaseUnused();
    boolean mayBlock = mayBlock();
    int start = input.readerIndex();
    PauseReason paused = null;
    while (paused == null && !state.finished) {
      paused = replies.isFull() ? PauseReason.HAS_MORE : attempt(codec, input, mayBlock);
    }
    state.count(Counter.BYTES_READ, input.readerIndex() - start);
    return paused == null ? PauseReason.FINISHED : paused;
  }

  /** Returns the key that the next turn is likely to use first, or null. */
  public @Nullable Key guessKey(ByteBuf input) {
    return codec == null || pending != null || codec.isInsideHead() ? null : codec.guessKey(input);
  }

  /** Returns how many bytes of input it has memory ready for, and so would take at once. */
  public int awaitedBytes() {
    return state.awaitedBytes;
  }

  /** Makes the session finish as soon as it is between requests. */
  public void windDown() {
    state.closeAfterRequest = true;
  }

  /** Returns whether the connection must be reset if it ends before the session has finished. */
  public boolean closeMeansSuccess() {
    return state.closeMeansSuccess;
  }

  /** Returns whether there is something to send. */
  public boolean hasReplies() {
    return !replies.isEmpty();
  }

  /** Removes and returns the next part of what there is to send. */
  public ByteBuf takeReplies(IntFunction<ByteBuf> allocator) {
    ByteBuf slice = replies.take(allocator);
    state.inbound.moved(slice.readableBytes());
    state.count(Counter.BYTES_WRITTEN, slice.readableBytes());
    return slice;
  }

  /** Frees what the session holds. Locks outlive it. */
  public void close() {
    replies.clear();
    state.close();
    endRequest(pending);
  }

  /** Most requests end at once. Only the others go into a field, which costs a write barrier. */
  private @Nullable PauseReason attempt(RequestCodec codec, ByteBuf input, boolean mayBlock) {
    PendingRequest request = pending;
    try {
      if (request == null) {
        PauseReason paused = readHead(codec, input);
        if (paused != null) {
          return paused;
        }
        request = codec.begin();
      }
      if (request != null) {
        PauseReason paused =
            request.isSlow() && !mayBlock ? PauseReason.HAS_MORE : request.advance(input);
        if (paused != null) {
          pending = request;
          return paused;
        }
      }
    } catch (RuntimeException failure) {
      codec.fail(failure);
    } catch (Error fatal) {
      pending = request; // For close to free.
      throw fatal;
    }
    endRequest(request);
    return null;
  }

  private @Nullable PauseReason readHead(RequestCodec codec, ByteBuf input) {
    if (state.closeAfterRequest && !codec.isInsideHead()) {
      state.finished = true;
      return PauseReason.FINISHED;
    } else if (!codec.tryReadHead(input)) {
      return input.isReadable() ? PauseReason.NEEDS_MEMORY : PauseReason.NEEDS_INPUT;
    }
    return null;
  }

  private void endRequest(@Nullable PendingRequest request) {
    state.noreply = false;
    state.inbound.release();
    replies.releaseUnused();
    pending = null;
    if (request != null) {
      request.close();
    }
  }
}
