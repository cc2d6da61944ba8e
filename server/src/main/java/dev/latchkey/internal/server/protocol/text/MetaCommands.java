package dev.latchkey.internal.server.protocol.text;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.internal.server.command.ItemCommands;
import dev.latchkey.internal.server.command.ItemLifetimes;
import dev.latchkey.internal.server.command.ItemResult;
import dev.latchkey.internal.server.command.ItemResult.Status;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalLong;

/** The meta commands that change an item: {@code ms}, {@code md} and {@code ma}. */
final class MetaCommands {
  private final SessionState state;
  private final ReplyBuffer replies;
  private final ItemCommands items;
  private final ItemLifetimes lifetimes;

  MetaCommands(SessionState state) {
    this.state = state;
    replies = state.replies;
    items = state.context.items;
    lifetimes = state.context.lifetimes;
  }

  PendingRequest set(CommandTokens tokens) {
    String keyWord = tokens.next();
    if (!tokens.hasNext()) {
      throw MalformedStorage.refuseMeta(state, keyWord);
    }
    int length = CommandTokens.blockLength(tokens.next());
    return StorageRequest.of(
        state,
        length,
        () -> {
          MetaRequest request = new MetaRequest(keyWord, tokens);
          char mode = request.mode("SEAPR", "ms");
          boolean overwrites = mode == 'S' && !request.has('C');
          StorageRequest.checkSize(state, length, overwrites ? request.key : null);
          return data -> set(request, mode, data.withFlags((int) request.number('F').orElse(0)));
        });
  }

  private void set(MetaRequest request, char mode, Item item) {
    ItemResult result = state.countStore(store(request, mode, item), request.has('C'));
    if (!result.isDone() || !request.has('q')) {
      request.addFlags(replies.add(code(result)), Map.of('c', result.version()));
      replies.endLine();
    }
  }

  private ItemResult store(MetaRequest request, char mode, Item item) {
    Key key = request.key;
    OptionalLong cas = request.number('C');
    Duration lifetime = requireNonNullElse(request.lifetime('T', lifetimes), ItemLifetimes.FOREVER);
    if (mode == 'E') {
      return items.add(key, item, lifetime);
    } else if (mode == 'A' || mode == 'P') {
      return items.concatenate(key, item, mode == 'A', unlessZero(cas));
    } else if (cas.isEmpty()) {
      return mode == 'R' ? items.replace(key, item, lifetime) : items.set(key, item, lifetime);
    }
    return request.has('I')
        ? items.casOrStale(key, item, lifetime, cas.getAsLong())
        : items.cas(key, item, lifetime, cas.getAsLong());
  }

  void delete(CommandTokens tokens) {
    MetaRequest request = new MetaRequest(tokens.next(), tokens);
    OptionalLong cas = request.number('C');
    ItemResult result =
        request.has('I')
            ? items.invalidate(request.key, cas, request.lifetime('T', lifetimes))
            : items.delete(request.key, cas);
    if (!state.countDelete(result).isDone() || !request.has('q')) {
      request.reply(replies, code(result));
    }
  }

  void arithmetic(CommandTokens tokens) {
    MetaRequest request = new MetaRequest(tokens.next(), tokens);
    char mode = request.mode("I+D-", "ma");
    boolean up = mode == 'I' || mode == '+';
    ItemResult result = state.countArithmetic(arithmetic(request, up), up);
    boolean created = false;
    if (result.status() == Status.NOT_FOUND && request.has('N')) {
      long initial = request.number('J').orElse(0);
      result = items.addCounter(request.key, initial, request.lifetimeIfCreated(lifetimes));
      created = result.isDone();
      result = created ? result : arithmetic(request, up); // Another client created it first.
    }
    Item number = result.item();
    if (number == null) {
      request.reply(replies, code(result));
    } else if (created || !request.has('q')) {
      long secondsLeft = request.secondsLeftAt('t', created, result.expiresAt(), lifetimes);
      request.beginHit(replies, number, Map.of('c', result.version(), 't', secondsLeft));
      request.endHit(replies, number);
    }
  }

  private ItemResult arithmetic(MetaRequest request, boolean up) {
    long delta = request.number('D').orElse(1);
    OptionalLong cas = unlessZero(request.number('C'));
    return items.incrementOrDecrement(
        request.key, up, delta, cas, request.lifetime('T', lifetimes));
  }

  /** For the commands that build on the old value, memcached takes cas 0 to mean any. */
  private static OptionalLong unlessZero(OptionalLong cas) {
    return cas.orElse(0) == 0 ? OptionalLong.empty() : cas;
  }

  private static String code(ItemResult result) {
    return switch (result.status()) {
      case DONE -> "HD";
      case NOT_STORED -> "NS";
      case EXISTS, LOCKED -> "EX";
      case NOT_FOUND -> "NF";
      case NOT_NUMERIC -> throw RefusedCommandException.notNumeric();
    };
  }
}
