package dev.latchkey.internal.server.protocol.text;

import dev.latchkey.internal.server.command.ItemCommands;
import dev.latchkey.internal.server.command.ItemResult;
import dev.latchkey.internal.server.command.ItemResult.Status;
import dev.latchkey.internal.server.command.Unsigned;
import dev.latchkey.internal.server.protocol.PauseReason;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.time.Duration;
import java.util.OptionalLong;

/** The classic commands on one item, with Couchbase's locks and ROMA's variants. */
final class TextCommands {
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
      return MalformedStorage.refuse(state, tokens, /* wordsAfterLength= */ isCas ? 1 : 0);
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

    return input -> {
      if (!state.replies.tryMakeRoom()) {
        return PauseReason.NEEDS_MEMORY;
      }
      context.flusher.flushIfDue();
      lock(keyWord, key, seconds);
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

  private void lock(String keyWord, Key key, long seconds) {
    ItemResult result = state.countLock(items.lock(key, seconds));
    Item item = result.item();
    if (item != null) {
      state.replies.add("VALUE").word(keyWord).describe(item).word(result.version());
      state.replies.endLine().data(item);
    }
    state.reply(result.status() == Status.LOCKED ? "LOCK_ERROR" : "END");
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
