package dev.latchkey.internal.server.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.unix.FileDescriptor;
import io.netty.channel.unix.UnixChannel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Sends one connection's replies.
 *
 * <p>A small reply as a rule goes straight to the socket, from a buffer that is used over and over:
 * Netty's pipeline and write queue would cost as much as the rest of a get. They do take large
 * replies, whatever a full socket leaves over, and everything under TLS or without epoll.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class ReplySender {
  private static final int SMALL_BYTES = 2048;

  private final SocketChannel channel;
  private final @Nullable FileDescriptor socket;
  private final ByteBuf small;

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

  /** Takes a reply, which stays here until {@link #flush}. */
  @SuppressWarnings("ReferenceEquality") // Buffers are equal by their contents.
  void send(ByteBuf bytes) {
    if (bytes != small) {
      passOnSmall();
      passOn(bytes);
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
