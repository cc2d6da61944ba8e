package dev.latchkey.internal.server.protocol.text;

import dev.latchkey.internal.server.command.ItemResult.Status;
import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.locking.Versioned;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * {@code get}, {@code gets}, {@code gat} and {@code gats}: one key at a time, only as fast as the
 * client reads.
 */
final class TextGet implements PendingRequest {
  private static final int PREFETCHED_AT_ONCE = 32;

  private final SessionState state;
  private final CommandTokens keys;
  private final boolean withCas;
  private final @Nullable Duration lifetime;
  private @Nullable Key key;
  private int keysTaken;

  TextGet(SessionState state, CommandTokens keys, boolean withCas, boolean touch) {
    if (!keys.hasNext()) {
      throw RefusedCommandException.unknown();
    }
    lifetime = touch ? state.context.lifetimes.of(CommandTokens.exptime(keys.next())) : null;
    keys.expectKeys();
    this.state = state;
    this.keys = keys;
    this.withCas = withCas;
    key = nextKey();
  }

  @Override
  public @Nullable PauseReason advance(ByteBuf input) {
    state.context.flusher.flushIfDue();
    while (key != null) {
      if (state.replies.isFull()) {
        return PauseReason.HAS_MORE;
      }
      Versioned<Item> entry = state.context.cache.getVersioned(key);
      if (entry == null) {
        state.countMiss(/* touches= */ lifetime != null);
      } else if (!state.replies.reserve(entry.value())) {
        return PauseReason.NEEDS_MEMORY;
      } else if (RefusedCommandException.ifLocked(state.completeHit(key, entry, lifetime))
          == Status.DONE) {
        send(entry);
      } else {
        continue;
      }
      key = nextKey();
    }
    state.replies.line("END");
    return null;
  }

  private @Nullable Key nextKey() {
    if (keysTaken++ % PREFETCHED_AT_ONCE == 1 && keys.hasNext()) {
      state.context.prefetcher.prefetch(keys.peekKeys(PREFETCHED_AT_ONCE));
    }
    return keys.nextKey();
  }

  private void send(Versioned<Item> entry) {
    ReplyBuffer replies = keys.echoKey(state.replies.add("VALUE ")).describe(entry.value());
    (withCas ? replies.word(entry.version()) : replies).endLine().data(entry.value());
  }
}
