package dev.latchkey.internal.server.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;

/**
 * One connection's buffers for reading. Most requests are small and come one at a time, so they use
 * the same buffer over and over, and spare the allocator.
 */
final class NetworkBuffers extends DefaultMaxMessagesRecvByteBufAllocator {
  static final int SMALL_BYTES = 2048;
  private static final int MAX_READ_BYTES = 16 * 1024;
  private static final int READS_PER_TURN = 16;

  private final ByteBufAllocator allocator;
  private final ByteBuf inbound;

  private int expectedBytes;

  NetworkBuffers(ByteBufAllocator allocator) {
    super(READS_PER_TURN);
    this.allocator = allocator;
    inbound = allocator.ioBuffer(SMALL_BYTES);
  }

  /** Lets the next read take that many bytes at once, and what may follow them. */
  void expect(int bytes) {
    expectedBytes = bytes;
  }

  @Override
  public ExtendedHandle newHandle() {
    return new MaxMessageHandle() {
      private int nextSize = SMALL_BYTES;

      @Override
      public ByteBuf allocate(ByteBufAllocator unused) {
        return reuse(guess());
      }

      @Override
      public int guess() {
        return expectedBytes == 0 ? nextSize : expectedBytes + SMALL_BYTES;
      }

      @Override
      public void lastBytesRead(int bytes) {
        nextSize = bytes < SMALL_BYTES || expectedBytes > 0 ? SMALL_BYTES : MAX_READ_BYTES;
        expectedBytes = 0;
        super.lastBytesRead(bytes);
      }
    };
  }

  /** Call once, when the socket is closed. */
  void release() {
    inbound.release();
  }

  private ByteBuf reuse(int size) {
    return size <= SMALL_BYTES && inbound.refCnt() == 1
        ? inbound.clear().retain()
        : allocator.ioBuffer(size);
  }
}
