package dev.latchkey.internal.server.protocol.binary;

import dev.latchkey.internal.server.command.ItemResult;
import dev.latchkey.internal.server.command.ItemResult.Status;
import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.locking.Versioned;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The commands that return an item. Each waits, with nothing done, while there is no memory to send
 * it. All that a read needs is in its packet, so one instance serves all of a session's reads.
 */
final class BinaryReads implements PendingRequest {
  private final SessionState state;
  private final ServerContext context;
  private final PacketHead request;
  private final Responses responses;

  BinaryReads(SessionState state, PacketHead request, Responses responses) {
    this.state = state;
    this.request = request;
    this.responses = responses;
    context = state.context;
  }

  @Override
  public @Nullable PauseReason advance(ByteBuf input) {
    context.flusher.flushIfDue();
    return switch (request.opcode()) {
      case GET -> get(/* withKey= */ false, null);
      case GETK -> get(/* withKey= */ true, null);
      case GAT -> get(/* withKey= */ false, lifetime());
      case GATK -> get(/* withKey= */ true, lifetime());
      case TOUCH -> touch();
      default -> getAndLock();
    };
  }

  private @Nullable PauseReason get(boolean withKey, @Nullable Duration lifetime) {
    Key key = request.key();
    Versioned<Item> entry = context.cache.getVersioned(key);
    if (entry == null) {
      state.countMiss(/* touches= */ lifetime != null);
      responses.miss(withKey);
      return null;
    } else if (!state.replies.reserve(entry.value())) {
      return PauseReason.NEEDS_MEMORY;
    }
    Status status = state.completeHit(key, entry, lifetime);
    if (status == Status.DONE) {
      responses.item(entry.value(), entry.version(), withKey);
    }
    return conclude(status);
  }

  /** Unlike the text protocol's, this touch answers with the item's flags and version. */
  private @Nullable PauseReason touch() {
    Key key = request.key();
    Versioned<Item> entry = context.items.peek(key);
    if (entry == null) {
      state.countMiss(/* touches= */ true);
      responses.miss(/* withKey= */ false);
      return null;
    }
    Status status = state.completeHit(key, entry, lifetime());
    if (status == Status.DONE) {
      responses.flagsOf(entry.value(), entry.version());
    }
    return conclude(status);
  }

  /** The response never has the key, which spymemcached would take for part of the value. */
  private @Nullable PauseReason getAndLock() {
    if (!state.replies.tryMakeRoom()) {
      return PauseReason.NEEDS_MEMORY;
    }
    ItemResult result = state.countLock(context.items.lock(request.key(), request.extraInt(0)));
    Item item = result.item();
    if (item == null) {
      responses.error(ErrorStatus.of(result.status()));
    } else {
      responses.item(item, result.version(), /* withKey= */ false);
    }
    return null;
  }

  /** Refuses to touch a locked item, and starts again on one that changed after it was read. */
  private @Nullable PauseReason conclude(Status status) {
    if (status == Status.LOCKED) {
      responses.error(ErrorStatus.LOCKED);
    }
    return status == Status.EXISTS ? PauseReason.HAS_MORE : null;
  }

  private Duration lifetime() {
    return context.lifetimes.of(request.extraInt(0));
  }
}
