package dev.latchkey.internal.redis.script;

import static dev.latchkey.internal.redis.script.StoredFormat.micros;

import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Receipt;
import dev.latchkey.internal.redis.client.RedisRequest;
import dev.latchkey.store.StoredEntry;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The scripts of a cache that this JVM keeps near. Spans of time are nanoseconds.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class NearScripts<K, V> {
  /**
   * The reply of {@code near-read.lua}.
   *
   * @param serverTime the server's clock, in nanoseconds since the epoch
   * @param marked whether writers will invalidate the entry
   * @param <V> the type of the value
   */
  public record MarkedRead<V>(
      long serverTime, StoredEntry<V> entry, boolean marked, boolean fixed, long ceiling) {}

  /**
   * Where a session stands.
   *
   * @param id 0 if there is no session
   * @param spareId the id for the next one
   * @param applied the last invalidation for which the copies have been dropped
   */
  public record Position(long id, long spareId, long epoch, long applied) {}

  /**
   * The reply of {@code near-session.lua}.
   *
   * @param id that of the session, or 0 if there is none
   * @param last the number of the last invalidation
   * @param keys the encoded keys to drop, or null for all
   */
  public record SessionNews(
      long id, long epoch, long last, @Nullable List<byte[]> keys, Receipt receipt) {}

  private final Keyspace keyspace;
  private final EntryEncoding<K, V> encoding;
  private final ScriptRunner<K, V> runner;

  /** Sends nothing yet. */
  public NearScripts(CacheScripts<K, V> scripts) {
    this.keyspace = scripts.keyspace;
    this.encoding = scripts.encoding;
    this.runner = scripts.runner;
  }

  /** Reads an entry, applies access expiry, and marks the entry as kept near. */
  public PendingReply<Optional<MarkedRead<V>>> read(EncodedKey key, long onAccess) {
    return runner
        .send(LuaScript.NEAR_READ, key.partition, key.bytes, LuaScript.pack(micros(onAccess)))
        .map(
            reply ->
                Optional.of(
                        new MarkedRead<>(
                            reply.nanos(),
                            encoding.entry(reply),
                            reply.number() != 0,
                            reply.number() != 0,
                            reply.nanos()))
                    .filter(read -> read.entry().version() != 0));
  }

  /** Has an entry live at least that long from now, unless its lifetime is fixed. */
  public PendingReply<Receipt> extend(EncodedKey key, long lifetime) {
    return runner
        .send(LuaScript.NEAR_EXTEND, key.partition, key.bytes, LuaScript.pack(micros(lifetime)))
        .map(ReplyReader::receipt);
  }

  /**
   * Acknowledges the invalidations up to {@code applied}, and fetches the later ones.
   *
   * @param lease if not 0, renews the session, or starts one under {@code spareId} if it is gone
   */
  public PendingReply<SessionNews> sync(PartitionKeys partition, Position own, long lease) {
    byte[] numbers = pack(own, lease, /* fetches= */ true);
    return keyspace
        .send(LuaScript.NEAR_SESSION, partition, Keyspace.NO_KEY, numbers)
        .map(NearScripts::readNews);
  }

  /**
   * Only acknowledges, and asks for the position when the request is about to be written. Nobody
   * waits for the reply, so it is sent once at most.
   */
  public void acknowledge(PartitionKeys partition, Supplier<Position> own) {
    List<byte[][]> command =
        RedisRequest.whenWritten(
            () ->
                LuaScript.NEAR_SESSION.command(
                    partition,
                    Keyspace.NOT_LISTENING,
                    pack(own.get(), /* lease= */ 0, /* fetches= */ false),
                    Keyspace.NO_KEY,
                    /* value= */ null));
    var unused =
        keyspace.submitList(LuaScript.NEAR_SESSION, partition, clock -> command, replies -> {});
  }

  /** Ends a session, which may have either id. */
  public PendingReply<Receipt> leave(PartitionKeys partition, Position own) {
    return keyspace
        .send(LuaScript.NEAR_LEAVE, partition, Keyspace.NO_KEY, own.id(), own.spareId())
        .map(ReplyReader::receipt);
  }

  /**
   * Returns the key that an invalidation names, or null if this JVM cannot have a copy of it.
   * Throws if it cannot tell.
   */
  public @Nullable K decode(byte[] key) {
    return encoding.decodeUnlessForeign(key);
  }

  private static byte[] pack(Position own, long lease, boolean fetches) {
    return LuaScript.pack(
        own.id(),
        own.spareId(),
        own.epoch(),
        own.applied(),
        micros(lease),
        StoredFormat.flag(fetches));
  }

  private static SessionNews readNews(ReplyReader reply) {
    NearState state = NearState.in(reply);
    long id = reply.number();
    boolean all = reply.number() != 0;
    return new SessionNews(
        id,
        state == null ? 0 : state.epoch(),
        state == null ? 0 : state.last(),
        all ? null : reply.list().stream().map(byte[].class::cast).toList(),
        reply.receipt());
  }
}
