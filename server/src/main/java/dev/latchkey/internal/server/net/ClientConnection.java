package dev.latchkey.internal.server.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.session.ClientSession;
import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/**
 * Moves bytes between a socket and its {@link ClientSession}.
 *
 * <p>The session takes <b>turns</b>: on the event loop if it cannot block, and otherwise on a
 * worker. There is one turn at a time, which keeps replies in order, and the next begins only when
 * the replies of the last are with the socket. Input that waits for a turn stops further reading.
 * So whatever is slow, client or cache, the other side feels it as back-pressure.
 *
 * <p>Every field belongs to the event loop. During a turn, the session belongs to whoever runs it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel, and pump runs.
final class ClientConnection extends ChannelDuplexHandler {
  /** The event that asks a connection to finish the requests in hand, and close. */
  static final Object DRAIN = new Object();

  private static final int MAX_WAITING_BUFFERS = 2;
  private static final long MEMORY_RETRY_MILLIS = 20;
  private static final long LINGER_MILLIS = 500;

  private final Queue<ByteBuf> input = new ArrayDeque<>();

  private final SocketChannel channel;
  private final ServerContext context;
  private final Executor workers;
  private final NetworkBuffers buffers;
  private final ReplySender sender;
  private final ClientSession session;
  private PauseReason pauseReason = PauseReason.NEEDS_INPUT;

  /** How many buffers are to be served before the session winds down; negative for all. */
  private int buffersBeforeClose = -1;

  private boolean busy;
  private boolean flushPending;

  private boolean inputEnded;
  private boolean closing;
  private boolean disposed;
  private boolean resetsOnClose;

  ClientConnection(SocketChannel channel, ServerContext context, Executor workers) {
    this.channel = channel;
    this.context = context;
    this.workers = workers;
    buffers = new NetworkBuffers(channel.alloc());
    sender = new ReplySender(channel);
    channel.config().setRecvByteBufAllocator(buffers);
    session = new ClientSession(context, String.valueOf(channel.remoteAddress()), channel::close);
  }

  @Override
  public void channelRead(ChannelHandlerContext unused, Object message) {
    ByteBuf bytes = (ByteBuf) message;

    if (closing || disposed) {
      bytes.release();
    } else {
      input.add(bytes);
      // After a short read the socket has no more, so nothing piles up while this one waits.
      if (input.size() == 1
          && bytes.readableBytes() < NetworkBuffers.SMALL_BYTES
          && isIdleOnLoop()) {
        burst().serveSoon(this);
      } else {
        pump();
      }
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext unused) {
    pump();
  }

  @Override
  public void channelInactive(ChannelHandlerContext unused) {
    pump();
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext unused) {
    buffers.release();
    sender.release();
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext unused, Object event) {
    if (event == DRAIN || event instanceof ChannelInputShutdownEvent) {
      inputEnded |= event != DRAIN;
      buffersBeforeClose = buffersBeforeClose < 0 ? input.size() : buffersBeforeClose;
      if (closing && channel.isShutdown()) {
        channel.close();
      }
      pump();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext unused, Throwable cause) {
    String client = "Client " + channel.remoteAddress();
    if (cause instanceof DecoderException) {
      // Not the exception itself, whose message shows the bytes: perhaps a password.
      context.log.warn(client, "does not speak TLS, or does not trust this server.", null);
    } else if (!(cause instanceof IOException)) {
      context.log.warn(client, "was closed after an unexpected failure.", cause);
    }
    channel.close();
  }

  /** A reset goes around TLS, whose close_notify would tell the client of an orderly end. */
  @Override
  public void close(ChannelHandlerContext here, ChannelPromise promise) {
    (resetsOnClose ? channel.pipeline().firstContext() : here).close(promise);
  }

  /** Adds the key that {@link #serve} is likely to use first. */
  void guessKey(List<Key> keys) {
    Key key = input.isEmpty() || !isIdleOnLoop() ? null : session.guessKey(input.element());
    if (key != null) {
      keys.add(key);
    }
  }

  void serve() {
    pumpAfter(() -> {});
  }

  void flush() {
    flushPending = false;
    try {
      sender.flush();
    } catch (Throwable e) {
      channel.pipeline().fireExceptionCaught(e);
    }
  }

  private boolean isIdleOnLoop() {
    return !busy && !session.mayBlock();
  }

  private Burst burst() {
    return Burst.of(channel.eventLoop(), context.prefetcher);
  }

  /** Does whatever can be done now. Every event ends here. */
  private void pump() {
    while (!busy && !disposed) {
      if (!channel.isActive()) {
        dispose();
      } else if (closing || !sendReplies() || !takeTurn()) {
        break;
      }
    }
    boolean reads = closing || input.size() < MAX_WAITING_BUFFERS;
    if (reads != channel.config().isAutoRead()) {
      channel.config().setAutoRead(reads);
    }
  }

  /** Returns whether all was sent, and the socket would take more. */
  private boolean sendReplies() {
    busy = true; // A write can fire events, which come back to pump.
    try {
      while (session.hasReplies() && channel.isWritable()) {
        sender.send(session.takeReplies(sender::allocate));
        if (!flushPending) {
          flushPending = true;
          burst().flushSoon(this);
        }
      }
    } finally {
      busy = false;
    }
    return channel.isWritable();
  }

  /** Returns whether a turn was taken, and is over. */
  private boolean takeTurn() {
    if (pauseReason == PauseReason.FINISHED
        || (pauseReason == PauseReason.NEEDS_INPUT && input.isEmpty() && inputEnded)) {
      closeGently();
      return false;
    } else if (buffersBeforeClose == 0) {
      buffersBeforeClose = Integer.MAX_VALUE;
      session.windDown();
    } else if (pauseReason == PauseReason.NEEDS_INPUT && input.isEmpty()) {
      return false;
    }
    ByteBuf bytes = input.isEmpty() ? Unpooled.EMPTY_BUFFER : input.element();
    if (session.mayBlock()) {
      workers.execute(() -> turnOnWorker(bytes));
      busy = true;
      return false;
    }
    busy = true;
    endTurn(advance(bytes));
    return true;
  }

  private void turnOnWorker(ByteBuf bytes) {
    PauseReason result = advance(bytes);
    try {
      channel.eventLoop().execute(() -> pumpAfter(() -> endTurn(result)));
    } catch (RejectedExecutionException e) {
      // The server gave up waiting for this turn, so nobody else is left to clean up.
      input.forEach(ByteBuf::release);
      session.close();
    }
  }

  private PauseReason advance(ByteBuf bytes) {
    try {
      return session.advance(bytes);
    } catch (Throwable e) {
      channel.pipeline().fireExceptionCaught(e);
      return PauseReason.FINISHED;
    }
  }

  /** A session with more to do goes to the back of the loop's queue, behind other connections. */
  private void endTurn(PauseReason result) {
    pauseReason = result;
    buffers.expect(session.awaitedBytes());
    resetOnClose(session.closeMeansSuccess());
    if (!input.isEmpty() && !input.element().isReadable()) {
      input.remove().release();
      buffersBeforeClose -= buffersBeforeClose > 0 ? 1 : 0;
    }
    busy = false;
    boolean waits = result == PauseReason.NEEDS_MEMORY;
    if (waits || (result == PauseReason.HAS_MORE && !session.mayBlock())) {
      sendReplies();
      busy = true;
      channel.eventLoop().schedule(this::resume, waits ? MEMORY_RETRY_MILLIS : 0, MILLISECONDS);
    }
  }

  /** With a linger time of 0 the kernel resets the connection, also when this process is killed. */
  private void resetOnClose(boolean resets) {
    if (resets != resetsOnClose && channel.isOpen()) {
      resetsOnClose = resets;
      channel.config().setSoLinger(resets ? 0 : -1);
    }
  }

  private void resume() {
    pumpAfter(() -> busy = false);
  }

  /** Netty only logs what a task throws, which would leave the client waiting for ever. */
  private void pumpAfter(Runnable task) {
    try {
      task.run();
      pump();
    } catch (Throwable e) {
      channel.pipeline().fireExceptionCaught(e);
    }
  }

  /**
   * Closing a socket with unread input resets it, which can destroy replies on their way. So this
   * ends only the output, and gives the client a moment to close its side.
   */
  private void closeGently() {
    closing = true;
    releaseInput();
    sender.flush();
    if (resetsOnClose && pauseReason != PauseReason.FINISHED) {
      channel.close();
      return;
    }
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    (tls == null ? channel.writeAndFlush(Unpooled.EMPTY_BUFFER) : tls.closeOutbound())
        .addListener(
            sent -> {
              if (sent.isSuccess()) {
                resetOnClose(false);
              }
              if (inputEnded || !sent.isSuccess()) {
                channel.close();
              } else {
                channel.shutdownOutput();
                channel.eventLoop().schedule(() -> channel.close(), LINGER_MILLIS, MILLISECONDS);
              }
            });
  }

  private void dispose() {
    disposed = true;
    releaseInput();
    context.stats.connectionClosed();
    if (session.mayBlock()) {
      workers.execute(session::close);
    } else {
      session.close();
    }
  }

  private void releaseInput() {
    input.forEach(ByteBuf::release);
    input.clear();
  }
}
