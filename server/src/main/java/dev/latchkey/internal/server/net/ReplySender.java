package dev.latchkey.internal.server.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.unix.FileDescriptor;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.FastThreadLocal;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Sends one connection's replies, once the event loop has served every socket that is ready. They
 * then leave in a burst, and a client with many connections is woken once for them all.
 *
 * <p>A small reply as a rule goes straight to the socket, from a buffer that is used over and over:
 * Netty's pipeline and write queue would cost as much as the rest of a get. They do take large
 * replies, whatever a full socket leaves over, and everything under TLS or without epoll.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class ReplySender {
  private static final int SMALL_BYTES = 2048;
  private static final FastThreadLocal<Burst> BURSTS =
      new FastThreadLocal<>() {
        @Override
        protected Burst initialValue() {
          return new Burst();
        }
      };

  /** The senders of one event loop that have something to flush. */
  private static final class Burst implements Runnable {
    final Queue<ReplySender> senders = new ArrayDeque<>();

    @Override
    public void run() {

      for (ReplySender sender; (sender = senders.poll()) != null; ) {
        sender.inBurst = false;
        try {
          sender.flush();
        } catch (Throwable e) { // The others must still be served.
          sender.channel.pipeline().fireExceptionCaught(e);
        }
      }
    }
  }

  private final SocketChannel channel;
  private final @Nullable FileDescriptor socket;
  private final ByteBuf small;
  private boolean inBurst;

  /** How many buffers Netty has yet to send, which no reply may overtake. */
  private int buffersInNetty;

  /** Call it once the pipeline has its TLS handler, if any. */
  ReplySender(SocketChannel channel) {
    this.channel = channel;
    small = channel.alloc().ioBuffer(SMALL_BYTES);
    boolean plain = channel.pipeline().get(SslHandler.class) == null && small.hasMemoryAddress();
    socket = plain && channel instanceof UnixChannel unix ? unix.fd() : null;
  }

  /** Returns a buffer with room for that many bytes, to fill and pass to {@link #send}. */
  ByteBuf allocate(int size) {
    boolean direct = socket != null && buffersInNetty == 0 && !small.isReadable();
    return direct && size <= SMALL_BYTES ? small : channel.alloc().ioBuffer(size);
  }

  @SuppressWarnings("ReferenceEquality") // Buffers are equal by their contents.
  void send(ByteBuf bytes) {
    if (bytes != small) {
      passOnSmall();
      passOn(bytes);
    }
    if (!inBurst) {
      inBurst = true;
      Burst burst = BURSTS.get();
      if (burst.senders.isEmpty()) {
        channel.eventLoop().execute(burst);
      }
      burst.senders.add(this);
    }
  }

  /** Sends now what the socket takes, and leaves the rest to Netty. */
  void flush() {
    if (!channel.isActive()) {
      return; // Its descriptor may be another connection's by now.
    } else if (socket != null && small.isReadable()) {
      try {
        small.skipBytes(socket.writeAddress(small.memoryAddress(), 0, small.writerIndex()));
      } catch (IOException e) {
        channel.close();
        return;
      }
      passOnSmall();
    }
    if (buffersInNetty > 0) {
      channel.flush();
    }
  }

  /** Call once, when the socket is closed. */
  void release() {
    small.release();
  }

  private void passOnSmall() {
    ByteBuf rest = small.isReadable() ? small.copy() : null;
    small.clear();
    if (rest != null) {
      passOn(rest);
    }
  }

  private void passOn(ByteBuf bytes) {
    buffersInNetty++;
    channel
        .write(bytes)
        .addListener(
            written -> {
              buffersInNetty--;
              if (!written.isSuccess()) {
                channel.close();
              }
            });
  }
}
