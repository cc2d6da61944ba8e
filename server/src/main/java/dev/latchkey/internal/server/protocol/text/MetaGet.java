package dev.latchkey.internal.server.protocol.text;

import dev.latchkey.internal.server.command.ItemLifetimes;
import dev.latchkey.internal.server.command.ItemResult;
import dev.latchkey.internal.server.command.ItemResult.Status;
import dev.latchkey.internal.server.command.ReadHistory.LastUse;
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

  private static final LastUse NOT_ASKED = new LastUse(/* fetched= */ false, 0, 0);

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
      state.context.history.start();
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
    if (request.has('N')) {
      Duration lifetime = request.lifetimeIfCreated(context.lifetimes);
      ItemResult added = context.items.add(request.key, PLACEHOLDER, lifetime);
      if (added.isDone()) {
        state.countGet(/* hit= */ false);
        long seconds = request.secondsLeftAt('t', /* created= */ true, null, context.lifetimes);
        LastUse use = lastUse(added.version());
        replyToWinner(PLACEHOLDER, added.version(), seconds, use);
        return true;
      } else if (context.cache.containsKey(request.key)) {
        return false;
      }
    }
    state.countGet(/* hit= */ false);
    if (!request.has('q')) {
      request.reply(state.replies, "EN");
    }
    return true;
  }

  /** Returns false if the item changed meanwhile. */
  private boolean tryReplyToHit(Versioned<Item> entry) {
    Item item = entry.value();
    Duration lifetime = request.lifetime('T', context.lifetimes);
    long seconds = secondsLeftAt('t', entry);
    LastUse use = lastUse(entry.version());
    if (entry.version() != 0 && needsReplacing(entry)) {
      Item claimed = item.withMarks(item.isStale(), /* claimed= */ true);
      ItemResult claim = context.items.cas(request.key, claimed, lifetime, entry.version());
      if (claim.isDone()) {
        state.countGet(/* hit= */ true);
        replyToWinner(claimed, claim.version(), seconds, use);
        return true;
      } else if (claim.status() != Status.LOCKED) {
        return false;
      }
    }
    if (lifetime == null && request.has('u')) {
      state.countGet(/* hit= */ true);
    } else if (RefusedCommandException.ifLocked(state.completeHit(request.key, entry, lifetime))
        != Status.DONE) {
      return false;
    }
    reply(item, entry.version(), seconds, use, /* won= */ false);
    return true;
  }

  private boolean needsReplacing(Versioned<Item> entry) {
    Duration soon = request.lifetime('R', context.lifetimes);
    long seconds = soon == null ? -1 : secondsLeftAt('R', entry);
    boolean endsSoon = soon != null && seconds >= 0 && seconds < ItemLifetimes.seconds(soon);
    return !entry.value().isClaimed() && (entry.value().isStale() || endsSoon);
  }

  private LastUse lastUse(long version) {
    boolean matters = request.has('h') || request.has('l') || request.has('u');
    return matters ? context.history.lastUse(request.key, version) : NOT_ASKED;
  }

  private long secondsLeftAt(char flag, Versioned<Item> entry) {
    return request.secondsLeftAt(flag, /* created= */ false, entry.expiresAt(), context.lifetimes);
  }

  /** A win wrote the item, so it is that new version which has now been read. */
  private void replyToWinner(Item item, long version, long secondsLeft, LastUse use) {
    context.history.record(request.key, version, /* fetched= */ !request.has('u') || use.fetched());
    reply(item, version, secondsLeft, use, /* won= */ true);
  }

  private void reply(Item item, long version, long secondsLeft, LastUse use, boolean won) {
    ReplyBuffer replies = state.replies;
    request.beginHit(
        replies,
        item,
        Map.of(
            'c',
            version,
            'f',
            Integer.toUnsignedLong(item.flags()),
            's',
            (long) item.size(),
            't',
            secondsLeft,
            'h',
            use.fetched() ? 1L : 0L,
            'l',
            use.idleSeconds()));
    replies.add(item.isClaimed() && !won ? " Z" : "");
    replies.add(item.isStale() ? " X" : "").add(won ? " W" : "");
    request.endHit(replies, item);
  }
}
