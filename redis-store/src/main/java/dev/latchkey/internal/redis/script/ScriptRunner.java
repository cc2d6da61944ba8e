package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.RedisRequest;
import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.internal.redis.client.ServerClock;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.StoreObserver;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs scripts for an open cache. Any of them may find that an entry has expired or a lease has
 * lapsed, so this is the one place that passes their notes on to the listeners and counters.
 */
final class ScriptRunner<K, V> {
  /** The notes that are not changes. */
  enum Note {
    ENTRY_EVICTED,
    LOCK_LAPSED;

    private static final List<Note> ALL = List.of(values());

    /** Returns null for the time, for a change, and for how long a lock was held. */
    static @Nullable Note of(@Nullable Object note) {
      return note instanceof Long number && number >= 0 && number < ALL.size()
          ? ALL.get(number.intValue())
          : null;
    }
  }

  /** The scripts to which it does not matter that an entry is outdated. */
  private static final Set<LuaScript> UPKEEP =
      Set.of(
          LuaScript.KEEP_HOLD,
          LuaScript.RENEW,
          LuaScript.UNLOCK,
          LuaScript.WITHDRAW,
          LuaScript.LIST_LOCKS,
          LuaScript.SWEEP);

  private final Keyspace keyspace;
  private final OwnChanges.Source<K, V> listeners;
  private final StoreObserver<K, V> observer;
  private final byte[] retention;

  ScriptRunner(
      Keyspace keyspace,
      OwnChanges.Source<K, V> listeners,
      StoreObserver<K, V> observer,
      int retention) {
    this.keyspace = keyspace;
    this.listeners = listeners;
    this.observer = observer;
    this.retention = Resp.bytes(Integer.toString(retention));
  }

  /** Sends a script that has no value, and whose changes go to the observer. */
  PendingReply<ReplyReader> send(
      LuaScript script, PartitionKeys partition, byte[] key, byte[] packed) {
    return send(script, partition, key, /* value= */ null, /* sink= */ null, clock -> packed);
  }

  /** Sends a script. Its changes go to the sink, or if there is none to the observer. */
  PendingReply<ReplyReader> send(
      LuaScript script,
      PartitionKeys partition,
      byte[] key,
      byte @Nullable [] value,
      @Nullable ChangeSink<K, V> sink,
      Function<ServerClock, byte[]> packed) {
    if (!script.equals(LuaScript.KEEP_HOLD)) {
      keyspace.ensureOpen(); // Closing a cache ends its holds with that script.
    }
    OwnChanges own = listeners.expect(partition, sink == null ? observer : sink);
    byte[] listening = own == null ? Keyspace.NOT_LISTENING : retention;
    boolean usesEntries = !UPKEEP.contains(script);
    Function<ServerClock, byte[][]> command =
        clock -> {
          if (usesEntries) {
            keyspace.backlog.applyBefore(partition, key); // Each attempt may find a new primary.
          }
          return script.command(partition, listening, packed.apply(clock), key, value);
        };
    return noting(
        script,
        partition,
        own,
        keyspace.submit(script, partition, command, replies -> collect(replies, own)));
  }

  /** Returns whether {@link #sendLate} can be used: no change has to reach a caller's listeners. */
  boolean canSendLate(PartitionKeys partition) {
    keyspace.ensureOpen();
    return listeners.expect(partition, observer) == null && !keyspace.backlog.owes(partition);
  }

  /** Sends a script whose command is asked for only when the connection is ready to write it. */
  PendingReply<ReplyReader> sendLate(
      LuaScript script, PartitionKeys partition, Supplier<byte[][]> command) {
    List<byte[][]> late = RedisRequest.whenWritten(command);
    Function<ServerClock, List<byte[][]>> attempt =
        clock -> {
          keyspace.backlog.applyBefore(partition, Keyspace.NO_KEY);
          return late;
        };
    return noting(
        script,
        partition,
        /* own= */ null,
        keyspace.submitList(script, partition, attempt, replies -> {}));
  }

  private PendingReply<ReplyReader> noting(
      LuaScript script,
      PartitionKeys partition,
      @Nullable OwnChanges own,
      PendingReply<ReplyReader> pending) {
    return pending.map(
        reply -> {
          reply.list().forEach(this::count);
          if (!script.repeatable) {
            keyspace.writeListener.accept(partition);
          }
          if (own != null) {
            own.report();
          }
          return reply;
        });
  }

  private static void collect(List<?> replies, @Nullable OwnChanges own) {
    if (own != null) {
      List<?> notes = new ReplyReader(replies.get(0)).list();
      notes.stream().map(RecordedChange::parse).filter(Objects::nonNull).forEach(own::add);
    }
  }

  private void count(@Nullable Object note) {
    Note kind = Note.of(note);
    if (kind != null) {
      switch (kind) {
        case ENTRY_EVICTED -> observer.evicted();
        case LOCK_LAPSED -> observer.lockLapsed();
      }
    } else if (note instanceof Long number && number < 0) {
      observer.lockEnded(StoredFormat.nanos(-1 - number));
    }
  }
}
