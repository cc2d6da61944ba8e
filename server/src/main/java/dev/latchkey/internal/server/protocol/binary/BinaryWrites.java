package dev.latchkey.internal.server.protocol.binary;

import dev.latchkey.internal.server.command.ItemCommands;
import dev.latchkey.internal.server.command.ItemResult;
import dev.latchkey.internal.server.command.ItemResult.Status;
import dev.latchkey.internal.server.protocol.PendingRequest;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.protocol.SessionState;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The commands that change an item. For each, a cas value other than 0 is a condition. */
final class BinaryWrites {
  /** The exptime with which a counter that is absent stays so. */
  private static final long DO_NOT_CREATE = 0xffff_ffffL;

  private final Consumer<Item> store = this::store;
  private final SessionState state;
  private final ServerContext context;
  private final ItemCommands items;
  private final PacketHead request;
  private final Responses responses;

  BinaryWrites(SessionState state, PacketHead request, Responses responses) {
    this.state = state;
    this.request = request;
    this.responses = responses;
    context = state.context;
    items = context.items;
  }

  PendingRequest beginStore() {
    int length = request.valueLength();
    if (length > context.limits.maxItemSize()) {
      boolean overwrites = request.opcode() == Opcode.SET && request.cas().isEmpty();
      state.refuseValue(overwrites ? request.key() : null);
      responses.error(ErrorStatus.TOO_LARGE);
      return ValueRequest.skipping(state, length);
    }
    return ValueRequest.reading(state, length, store);
  }

  void delete() {
    context.flusher.flushIfDue();
    ItemResult result = state.countDelete(items.delete(request.key(), request.cas()));
    if (result.isDone()) {
      responses.done(0);
    } else {
      responses.error(ErrorStatus.of(result.status()));
    }
  }

  /** The extras are the delta, the initial value and the exptime of a counter that is created. */
  void arithmetic(boolean up) {
    context.flusher.flushIfDue();
    Key key = request.key();
    Supplier<ItemResult> count =
        () -> items.incrementOrDecrement(key, up, request.extraLong(0), request.cas(), null);
    ItemResult result = state.countArithmetic(count.get(), up);
    long exptime = request.extraInt(16);
    if (result.status() == Status.NOT_FOUND && exptime != DO_NOT_CREATE) {
      result = items.addCounter(key, request.extraLong(8), context.lifetimes.of(exptime));
      result = result.isDone() ? result : count.get(); // Another client created it first.
    }
    Item number = result.item();
    if (number == null) {
      responses.error(ErrorStatus.of(result.status()));
    } else {
      responses.number(Long.parseUnsignedLong(number.text()), result.version());
    }
  }

  void unlock() {
    context.flusher.flushIfDue();
    switch (items.unlock(request.key(), request.cas().orElse(0)).status()) {
      case DONE -> responses.done(0);
      case NOT_FOUND -> responses.error(ErrorStatus.NOT_FOUND);
      default -> responses.error(ErrorStatus.NOT_UNLOCKED);
    }
  }

  private void store(Item value) {
    Opcode opcode = request.opcode();
    boolean concatenates = opcode == Opcode.APPEND || opcode == Opcode.PREPEND;
    OptionalLong cas = request.cas();
    ItemResult result =
        concatenates
            ? items.concatenate(request.key(), value, /* atEnd= */ opcode == Opcode.APPEND, cas)
            : write(opcode, value, cas);
    switch (state.countStore(result, /* compared= */ cas.isPresent() && !concatenates).status()) {
      case DONE -> responses.done(result.version());
      case LOCKED -> responses.error(ErrorStatus.EXISTS);
      case NOT_STORED -> responses.error(unmet(opcode));
      default -> responses.error(ErrorStatus.of(result.status()));
    }
  }

  /** The extras are the flags and the exptime. A cas value makes even an add a compare-and-set. */
  private ItemResult write(Opcode opcode, Item value, OptionalLong cas) {
    Key key = request.key();
    Item item = value.withFlags((int) request.extraInt(0));
    Duration lifetime = context.lifetimes.of(request.extraInt(4));
    if (cas.isPresent()) {
      return items.cas(key, item, lifetime, cas.getAsLong());
    }
    return switch (opcode) {
      case ADD -> items.add(key, item, lifetime);
      case REPLACE -> items.replace(key, item, lifetime);
      default -> items.set(key, item, lifetime);
    };
  }

  private static ErrorStatus unmet(Opcode opcode) {
    return switch (opcode) {
      case ADD -> ErrorStatus.EXISTS;
      case REPLACE -> ErrorStatus.NOT_FOUND;
      default -> ErrorStatus.NOT_STORED;
    };
  }
}
