package dev.latchkey.internal.server.protocol.binary;

import dev.latchkey.internal.server.command.Flusher;
import dev.latchkey.internal.server.command.ItemCommands;
import dev.latchkey.internal.server.command.ItemLifetimes;
import dev.latchkey.internal.server.command.ItemScan;
import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.Versioned;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.time.Duration;
import java.util.List;

/** Where the events of a TAP stream come from. */
sealed interface TapSource {
  /** Starts to read what the client asked for. */
  static TapSource open(SessionState state, TapOptions options, TapEvents events) {
    state.context.flusher.flushIfDue();
    return options.dump() ? new Dump(state, options, events) : new Changes(state, options, events);
  }

  /**
   * Sends a few events, and returns whether there may be more.
   *
   * @throws FeedGapException if the client would miss something
   */
  boolean sendSome() throws InterruptedException;

  /**
   * Returns whether the stream has an end that is worth waiting for when the session winds down.
   */
  boolean isSendingItems();

  /** Stops reading. */
  default void close() {}

  /**
   * Walks the cache. It follows no feed, so no number of writes can make a slow reader's dump fail.
   */
  final class Dump implements TapSource {
    private final ReplyBuffer replies;
    private final TapOptions options;
    private final TapEvents events;
    private final ItemScan scan;
    private final Flusher flusher;
    private final long flushesAtStart;

    private Dump(SessionState state, TapOptions options, TapEvents events) {
      this.options = options;
      this.events = events;
      replies = state.replies;
      flusher = state.context.flusher;
      flushesAtStart = flusher.flushesBegun();
      scan = new ItemScan(state.context.cache);
    }

    @Override
    public boolean sendSome() {
      while (options.withItems() && scan.advance()) {
        Versioned<Item> entry = scan.entry();
        long deadline = ItemLifetimes.unixTime(entry.expiresAt());
        events.mutation(scan.key(), entry.value(), entry.version(), deadline, options.keysOnly());
        if (replies.isFull() || events.isTooFarAhead()) {
          return true;
        }
      }
      if (flusher.flushesBegun() != flushesAtStart) {
        throw new FeedGapException("The cache was flushed during the dump.");
      } else if (options.withAcks()) {
        events.itemsEnded();
      }
      return false;
    }

    @Override
    public boolean isSendingItems() {
      return true;
    }
  }

  /** Follows the change feed, from now or from a snapshot. It never runs out. */
  final class Changes implements TapSource {
    private static final int BATCH = 16;
    private static final Duration POLL = Duration.ofMillis(200);

    private final ItemCommands items;
    private final TapOptions options;
    private final TapEvents events;
    private final ChangeFeed<Key, Item> feed;
    private boolean inSnapshot;

    private Changes(SessionState state, TapOptions options, TapEvents events) {
      this.options = options;
      this.events = events;
      items = state.context.items;
      inSnapshot = options.backfill();
      feed = state.context.cache.changes(inSnapshot ? FeedStart.snapshot() : FeedStart.now());
    }

    @Override
    public boolean sendSome() throws InterruptedException {
      List<Change<Key, Item>> changes = feed.poll(BATCH, POLL);
      if (options.withItems()) {
        changes.forEach(this::send);
      }
      if (inSnapshot && feed.snapshotComplete()) {
        inSnapshot = false;
        events.itemsEnded();
      }
      return true;
    }

    @Override
    public boolean isSendingItems() {
      return inSnapshot;
    }

    @Override
    public void close() {
      feed.close();
    }

    /**
     * A change has no deadline, so that is looked up. If the item has changed again by now, the
     * event for that follows, and corrects this one.
     */
    private void send(Change<Key, Item> change) {
      Item item = change.value();
      if (item == null) {
        events.delete(change.key(), change.version());
      } else {
        Versioned<Item> current = items.peek(change.key());
        long deadline = ItemLifetimes.unixTime(current == null ? null : current.expiresAt());
        events.mutation(change.key(), item, change.version(), deadline, options.keysOnly());
      }
    }
  }
}
