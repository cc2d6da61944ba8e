package dev.latchkey.internal.server.protocol.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latchkey.internal.server.command.ItemLifetimes;
import dev.latchkey.internal.server.command.ItemScan;
import dev.latchkey.internal.server.command.ReadHistory.LastUse;
import dev.latchkey.internal.server.command.Unsigned;
import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.internal.server.protocol.StatGroups;
import dev.latchkey.locking.Versioned;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import io.netty.buffer.ByteBuf;
import java.net.URLEncoder;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The commands that describe items without their values: {@code me} for one, and {@code stats
 * cachedump} and {@code lru_crawler metadump} for all, only as fast as the client reads.
 */
final class ItemListing implements PendingRequest {
  private static final int SLAB_CLASSES = 64;

  private final SessionState state;
  private final BiConsumer<Key, Versioned<Item>> describe;
  private @Nullable ItemScan scan;
  private long left;

  private ItemListing(SessionState state, long limit, BiConsumer<Key, Versioned<Item>> describe) {
    this.state = state;
    this.describe = describe;
    left = limit;
  }

  /** {@code me <key> [b]}. Its {@code exp} is the seconds left, as memcached documents it. */
  static void describeOne(SessionState state, CommandTokens tokens) {
    if (!tokens.hasNext()) {
      throw RefusedCommandException.badFormat();
    }
    String keyWord = tokens.next();
    Key key = new MetaRequest(keyWord, tokens).key;
    ServerContext context = state.context;
    context.history.start();
    Versioned<Item> entry = context.items.peek(key);
    if (entry == null) {
      state.reply("EN");
      return;
    }
    LastUse use = context.history.lastUse(key, entry.version());
    long secondsLeft = context.lifetimes.secondsLeft(null, entry.expiresAt());
    state.reply(
        "ME "
            + keyWord
            + " exp="
            + secondsLeft
            + " la="
            + use.idleSeconds()
            + facts(key, entry, use));
  }

  /** {@code stats cachedump <class> <limit>}, where 0 is no limit. */
  static PendingRequest cachedump(SessionState state, CommandTokens tokens) {
    if (tokens.count() < 2) {
      throw RefusedCommandException.client("bad command line");
    }
    long slabClass = CommandTokens.unsigned(tokens.next());
    long asked = CommandTokens.unsigned(tokens.next());
    if (Long.compareUnsigned(slabClass, SLAB_CLASSES) >= 0) {
      throw RefusedCommandException.client("Illegal slab id");
    }
    long limit = asked <= 0 ? Long.MAX_VALUE : asked;
    return new ItemListing(
        state,
        slabClass == StatGroups.SLAB_CLASS ? limit : 0,
        (key, entry) -> {
          String word = new String(key.bytes(), ISO_8859_1);
          ReplyBuffer line = state.replies.add("ITEM ");
          line.add(CommandTokens.isPlain(word) ? word : percentEncoded(key));
          line.add(" [" + entry.value().size() + " b;");
          line.word(ItemLifetimes.unixTime(entry.expiresAt())).line(" s]");
        });
  }

  /**
   * {@code lru_crawler metadump all|hash|<classes>}. As in memcached, its lines end in a bare LF.
   */
  static PendingRequest metadump(SessionState state, CommandTokens tokens) {
    tokens.expect(2, 2);
    if (!tokens.next().equals("metadump")) {
      throw RefusedCommandException.unknown();
    }
    return new ItemListing(
        state,
        hasOurClass(tokens.next()) ? Long.MAX_VALUE : 0,
        (key, entry) -> {
          LastUse use = state.context.history.lastUse(key, entry.version());
          long deadline =
              entry.expiresAt() == null ? -1 : ItemLifetimes.unixTime(entry.expiresAt());
          state.replies.add("key=" + percentEncoded(key) + " exp=" + deadline);
          state.replies.add(" la=" + use.unixTime() + facts(key, entry, use) + "\n");
        });
  }

  @Override
  public @Nullable PauseReason advance(ByteBuf input) {
    if (scan == null) {
      state.context.flusher.flushIfDue();
      scan = new ItemScan(state.context.cache);
    }
    for (; left > 0 && !state.replies.isFull() && scan.advance(); left--) {
      describe.accept(scan.key(), scan.entry());
    }
    if (state.replies.isFull()) {
      return PauseReason.HAS_MORE;
    }
    state.reply("END");
    return null;
  }

  @Override
  public boolean isSlow() {
    return true;
  }

  private static boolean hasOurClass(String classes) {
    if (classes.equals("all") || classes.equals("hash")) {
      return true;
    }
    boolean found = false;
    for (String word : classes.split(",", -1)) {
      long slabClass = Unsigned.parse(word).orElse(0);
      if (slabClass < 1 || slabClass >= SLAB_CLASSES) {
        throw RefusedCommandException.badClass();
      }
      found |= slabClass == StatGroups.SLAB_CLASS;
    }
    return found;
  }

  private static String facts(Key key, Versioned<Item> entry, LastUse use) {
    return " cas="
        + entry.version()
        + (use.fetched() ? " fetch=yes" : " fetch=no")
        + " cls="
        + StatGroups.SLAB_CLASS
        + " size="
        + (key.bytes().length + entry.value().size());
  }

  /** URLEncoder writes forms, which have a plus for a space. */
  private static String percentEncoded(Key key) {
    return URLEncoder.encode(new String(key.bytes(), ISO_8859_1), ISO_8859_1).replace("+", "%20");
  }
}
