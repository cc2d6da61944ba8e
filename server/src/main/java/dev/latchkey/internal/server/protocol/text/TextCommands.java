package dev.latchkey.internal.server.protocol.text;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.server.command.ItemCommands;
import dev.latchkey.internal.server.command.ItemResult;
import dev.latchkey.internal.server.command.Unsigned;
import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.time.Duration;
import java.util.OptionalLong;

/** The classic commands on one item, with Couchbase's locks and ROMA's variants. */
final class TextCommands {
  private static final long DEFAULT_LEASE_SECONDS = 15;
  private static final long LONGEST_LEASE_SECONDS = 29;

  private final SessionState state;
  private final ServerContext context;
  private final ItemCommands items;

  TextCommands(SessionState state) {
    this.state = state;
    context = state.context;
    items = context.items;
  }

  PendingRequest store(String command, CommandTokens tokens) {
    state.noreply = tokens.takeNoreply();
    boolean isCas = command.equals("cas");
    int count = tokens.count();
    boolean isShort = count == 2 && (command.equals("append") || command.equals("prepend"));
    if (!isShort && count != (isCas ? 5 : 4)) {
      throw RefusedCommandException.unknown().andClose();
    }
    String keyWord = tokens.next();
    String flagsWord = isShort ? "0" : tokens.next();
    String exptimeWord = isShort ? "0" : tokens.next();
    int length = CommandTokens.blockLength(tokens.next());
    return StorageRequest.of(
        state,
        length,
        () -> {
          Key key = CommandTokens.key(keyWord);
          int flags = CommandTokens.flags(flagsWord);
          long exptime = CommandTokens.signed(exptimeWord, "bad command line format");
          long cas = isCas ? CommandTokens.unsigned(tokens.next()) : 0;
          StorageRequest.checkSize(state, length, command.equals("set") ? key : null);
          return data -> store(command, key, data.withFlags(flags), exptime, cas);
        });
  }

  private void store(String command, Key key, Item item, long exptime, long cas) {
    Duration lifetime = context.lifetimes.of(exptime);
    ItemResult result =
        switch (command) {
          case "set" -> items.set(key, item, lifetime);
          case "add" -> items.add(key, item, lifetime);
          case "replace" -> items.replace(key, item, lifetime);
          case "cas" -> items.cas(key, item, lifetime, cas);
          default -> items.concatenate(key, item, command.equals("append"), OptionalLong.empty());
        };
    state.reply(
        switch (state.countStore(result, command.equals("cas")).status()) {
          case DONE -> "STORED";
          case EXISTS, LOCKED -> "EXISTS";
          case NOT_FOUND -> "NOT_FOUND";
          default -> "NOT_STORED";
        });
  }

  void delete(CommandTokens tokens) {
    tokens.expect(1, 3);
    String key = tokens.next();
    state.noreply = tokens.takeNoreply();
    if (tokens.hasNext() && (Unsigned.parse(tokens.next()).isEmpty() || tokens.hasNext())) {
      throw RefusedCommandException.client(
          "bad command line format.  Usage: delete <key> [noreply]");
    }
    reply(state.countDelete(items.delete(CommandTokens.key(key), OptionalLong.empty())), "DELETED");
  }

  void arithmetic(CommandTokens tokens, boolean up) {
    Key key = keyBeforeNumber(tokens);
    long delta =
        Unsigned.parse(tokens.next())
            .orElseThrow(() -> RefusedCommandException.client("invalid numeric delta argument"));
    ItemResult result = items.incrementOrDecrement(key, up, delta, OptionalLong.empty(), null);
    Item number = state.countArithmetic(result, up).item();
    reply(result, number == null ? "" : number.text());
  }

  void touch(CommandTokens tokens) {
    Key key = keyBeforeNumber(tokens);
    Duration lifetime = context.lifetimes.of(CommandTokens.exptime(tokens.next()));
    reply(state.countTouch(items.touch(key, lifetime)), "TOUCHED");
  }

  PendingRequest getAndLock(CommandTokens tokens) {
    tokens.expect(1, 2);
    String keyWord = tokens.next();
    Key key = CommandTokens.key(keyWord);
    long seconds = tokens.hasNext() ? CommandTokens.unsigned(tokens.next()) : 0;
    Duration lease = Duration.ofSeconds(leaseSeconds(seconds));
    return input -> {
      if (!state.replies.tryMakeRoom()) {
        return PauseReason.NEEDS_MEMORY;
      }
      context.flusher.flushIfDue();
      lock(keyWord, key, lease);
      return null;
    };
  }

  void unlock(CommandTokens tokens) {
    Key key = keyBeforeNumber(tokens);
    state.reply(
        switch (items.unlock(key, CommandTokens.unsigned(tokens.next())).status()) {
          case DONE -> "UNLOCKED";
          case NOT_FOUND -> "NOT_FOUND";
          default -> "UNLOCK_ERROR";
        });
  }

  private void lock(String keyWord, Key key, Duration lease) {
    LockedEntry<Key, Item> locked;
    try {
      locked = context.cache.getAndLock(key, lease);
    } catch (EntryLockedException e) {
      state.reply("LOCK_ERROR");
      return;
    }
    state.countGet(locked != null);
    if (locked != null) {
      Item item = requireNonNull(locked.value());
      long token = locked.handle().fencingToken();
      state.replies.add("VALUE").word(keyWord).describe(item).word(token).endLine().data(item);
    }
    state.reply("END");
  }

  private static long leaseSeconds(long asked) {
    if (Long.compareUnsigned(asked, LONGEST_LEASE_SECONDS) > 0) {
      return LONGEST_LEASE_SECONDS;
    }
    return asked == 0 ? DEFAULT_LEASE_SECONDS : asked;
  }

  /** Reads the start of {@code <key> <number> [noreply]}. */
  private Key keyBeforeNumber(CommandTokens tokens) {
    tokens.expect(2, 3);
    state.noreply = tokens.takeNoreply();
    return CommandTokens.key(tokens.next());
  }

  private void reply(ItemResult result, String ifDone) {
    switch (result.status()) {
      case DONE -> state.reply(ifDone);
      case LOCKED -> throw RefusedCommandException.locked();
      case NOT_NUMERIC -> throw RefusedCommandException.notNumeric();
      default -> state.reply("NOT_FOUND");
    }
  }
}
