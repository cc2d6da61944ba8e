package dev.latchkey.internal.server.protocol;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** The rest of a request whose line has been read. It can stop part of the way, and go on later. */
public interface PendingRequest {
  /** Returns null when the request is complete, and otherwise why it stopped. */
  @Nullable PauseReason advance(ByteBuf input);

  /** Returns whether this may take long even on a cache that never blocks. */
  default boolean isSlow() {
    return false;
  }

  /** Frees what the request holds, however it ended. */
  default void close() {}

  /** Returns a request that does all its work at once, but not on an event loop. */
  static PendingRequest slow(Runnable work) {
    return new PendingRequest() {
      @Override
      public @Nullable PauseReason advance(ByteBuf input) {
        work.run();
        return null;
      }

      @Override
      public boolean isSlow() {
        return true;
      }
    };
  }
}
