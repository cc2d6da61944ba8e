package dev.latchkey.internal.server.protocol.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * {@code tap}: streams the change feed until the client sends something, or there is a gap. The
 * next batch is read only when the last has been sent, so a slow reader falls behind in the cache's
 * own log and takes no more memory here.
 */
final class Tap implements PendingRequest {
  private static final int BATCH = 16;
  private static final Duration POLL = Duration.ofMillis(200);

  private final SessionState state;
  private final ReplyBuffer replies;
  private final ChangeFeed<Key, Item> feed;
  private final boolean keysOnly;
  private boolean inSnapshot;
  private String position = "";

  private Tap(SessionState state, FeedStart start, boolean keysOnly) {
    this.state = state;
    this.keysOnly = keysOnly;
    replies = state.replies;
    feed = state.context.cache.changes(start);
    inSnapshot = start instanceof FeedStart.Snapshot;
    sendPosition();
  }

  static PendingRequest begin(SessionState state, CommandTokens tokens) {
    tokens.expect(0, 2);
    String first = tokens.next();
    String second = tokens.next();
    boolean keysOnly = (second.isEmpty() ? first : second).equals("keys");
    if (!keysOnly && !second.isEmpty()) {
      throw RefusedCommandException.client("usage: tap [snapshot|<position>] [keys]");
    }
    FeedStart start =
        switch (first) {
          case "", "keys" -> FeedStart.now();
          case "snapshot" -> FeedStart.snapshot();
          default -> FeedStart.after(first);
        };
    state.context.flusher.flushIfDue();
    try {
      return new Tap(state, start, keysOnly);
    } catch (IllegalArgumentException e) {
      throw RefusedCommandException.client(
          "malformed position: send snapshot, or what a POSITION line gave");
    }
  }

  @Override
  public @Nullable PauseReason advance(ByteBuf input) {
    if (!replies.isEmpty()) {
      return PauseReason.HAS_MORE;
    } else if (!keysOnly && !replies.tryMakeRoom()) {
      return PauseReason.NEEDS_MEMORY;
    }
    boolean ends = !inSnapshot && (input.isReadable() || state.closeAfterRequest);
    try {
      feed.poll(BATCH, ends ? Duration.ZERO : POLL).forEach(this::send);
      sendPosition();
    } catch (FeedGapException gap) {
      replies.line("GAP", String.valueOf(gap.getMessage()));
      ends = true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return PauseReason.FINISHED;
    }
    if (ends) {
      replies.line("END");
    }
    return ends ? null : PauseReason.HAS_MORE;
  }

  @Override
  public boolean isSlow() {
    return true;
  }

  @Override
  public void close() {
    feed.close();
  }

  private void send(Change<Key, Item> change) {
    byte[] bytes = change.key().bytes();
    String key = new String(bytes, ISO_8859_1);
    boolean plain = CommandTokens.isPlain(key);
    Item item = keysOnly ? null : change.value();
    replies.add(change.type().name()).word(plain ? key : Base64.getEncoder().encodeToString(bytes));
    replies.word(change.version());
    if (item != null) {
      replies.describe(item);
    }
    replies.add(plain ? "" : " b").endLine();
    if (item != null) {
      replies.data(item);
    }
  }

  /** There is no resuming from inside a snapshot, so its end is where the first position comes. */
  private void sendPosition() {
    if (!feed.snapshotComplete()) {
      return;
    } else if (inSnapshot) {
      inSnapshot = false;
      replies.line("SNAPSHOT_END");
    }
    String latest = feed.position();
    if (!latest.equals(position)) {
      position = latest;
      replies.line("POSITION " + position);
    }
  }
}
