package dev.latchkey.internal.server.protocol;

import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * A protocol, as one session speaks it. A request has a <i>head</i> that says what to do, which is
 * a line of text or a packet up to its value, and then perhaps data.
 */
public interface RequestCodec {
  /** Returns whether a head is now complete. Otherwise input is left only if memory is short. */
  boolean tryReadHead(ByteBuf input);

  /**
   * Returns what seems to be the key of the request that the input begins with, or null. It reads
   * nothing off the input, and checks nothing, since it is only for prefetching.
   */
  @Nullable Key guessKey(ByteBuf input);

  /** Returns whether some of a head has come, and not yet all. */
  boolean isInsideHead();

  /** Carries out a request as far as its head allows, and returns the rest of it, if any. */
  @Nullable PendingRequest begin();

  /** Answers the current request, which ended with this exception. */
  void fail(RuntimeException failure);
}
