package dev.latchkey.internal.server.protocol.text;

import dev.latchkey.internal.server.command.ItemLifetimes;
import dev.latchkey.internal.server.command.ItemResult;
import dev.latchkey.internal.server.command.ItemResult.Status;
import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.locking.Versioned;
import dev.latchkey.server.item.Item;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * {@code mg}. Of the clients that find an item missing, stale or about to expire, one <i>wins</i>
 * the job of replacing it. That claim is a conditional write, so there is one winner across all the
 * servers of a cache; a client that loses the race reads again.
 */
final class MetaGet implements PendingRequest {
  private static final Item PLACEHOLDER =
      Item.of("").withMarks(/* stale= */ false, /* claimed= */ true);

  private final SessionState state;
  private final ServerContext context;
  private final MetaRequest request;

  private MetaGet(SessionState state, MetaRequest request) {
    this.state = state;
    this.request = request;
    context = state.context;
  }

  static PendingRequest begin(SessionState state, CommandTokens tokens) {
    MetaRequest request = new MetaRequest(tokens.next(), tokens);
    if (request.has('h') || request.has('l')) {
      throw RefusedCommandException.client(
          "flags h and l are not supported: reads are not recorded");
    }
    return new MetaGet(state, request);
  }

  @Override
  public @Nullable PauseReason advance(ByteBuf input) {
    context.flusher.flushIfDue();
    Versioned<Item> entry = context.cache.getVersioned(request.key);
    if (entry != null && request.has('v') && !state.replies.reserve(entry.value())) {
      return PauseReason.NEEDS_MEMORY;
    }
    if (entry == null ? tryReplyToMiss() : tryReplyToHit(entry)) {
      return null;
    }
    state.replies.releaseUnused();
    return PauseReason.HAS_MORE;
  }

  /** Returns false if the item changed meanwhile. */
  private boolean tryReplyToMiss() {
    Duration vivify = request.lifetime('N', context.lifetimes);
    ItemResult created =
        vivify == null ? null : context.items.add(request.key, PLACEHOLDER, vivify);
    if (vivify != null && created != null && created.isDone()) {
      reply(PLACEHOLDER, created.version(), ItemLifetimes.seconds(vivify), /* won= */ true);
    } else if (created != null && context.cache.containsKey(request.key)) {
      return false;
    } else if (!request.has('q')) {
      request.reply(state.replies, "EN");
    }
    state.countGet(/* hit= */ false);
    return true;
  }

  /** Returns false if the item changed meanwhile. */
  private boolean tryReplyToHit(Versioned<Item> entry) {
    Item item = entry.value();
    Duration lifetime = request.lifetime('T', context.lifetimes);
    long secondsLeft = context.lifetimes.secondsLeft(lifetime, entry.expiresAt());
    if (entry.version() != 0 && needsReplacing(item, secondsLeft)) {
      item = item.withMarks(item.isStale(), /* claimed= */ true);
      ItemResult claim = context.items.cas(request.key, item, lifetime, entry.version());
      if (claim.isDone()) {
        state.countGet(/* hit= */ true);
        reply(item, claim.version(), secondsLeft, /* won= */ true);
        return true;
      } else if (claim.status() != Status.LOCKED) {
        return false;
      }
    }
    if (RefusedCommandException.ifLocked(state.completeHit(request.key, entry, lifetime))
        != Status.DONE) {
      return false;
    }
    reply(item, entry.version(), secondsLeft, /* won= */ false);
    return true;
  }

  private boolean needsReplacing(Item item, long secondsLeft) {
    Duration soon = request.lifetime('R', context.lifetimes);
    boolean endsSoon =
        soon != null && secondsLeft >= 0 && secondsLeft < ItemLifetimes.seconds(soon);
    return !item.isClaimed() && (item.isStale() || endsSoon);
  }

  private void reply(Item item, long version, long secondsLeft, boolean won) {
    ReplyBuffer replies = state.replies;
    long flags = Integer.toUnsignedLong(item.flags());
    long size = item.size();
    request.beginHit(replies, item, Map.of('c', version, 'f', flags, 's', size, 't', secondsLeft));
    replies.add(item.isClaimed() && !won ? " Z" : "");
    replies.add(item.isStale() ? " X" : "").add(won ? " W" : "");
    request.endHit(replies, item);
  }
}
