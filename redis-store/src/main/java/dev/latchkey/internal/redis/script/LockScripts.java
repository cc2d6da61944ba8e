package dev.latchkey.internal.redis.script;

import static dev.latchkey.internal.redis.script.StoredFormat.flag;
import static dev.latchkey.internal.redis.script.StoredFormat.micros;

import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.internal.redis.client.ServerClock;
import dev.latchkey.locking.LockInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The scripts that grant, renew and list locks, in the terms of {@link CacheScripts}.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class LockScripts<K, V> {
  /**
   * What a caller asks for.
   *
   * @param holder what the list of locks calls it
   */
  public record LockRequest(
      EncodedKey key, long lease, boolean onlyIfPresent, String holder, long checked) {}

  /**
   * A waiter as the server knows it.
   *
   * @param id a positive number, which the server publishes when the waiter's turn has come
   * @param arrivedAt by {@link System#nanoTime}
   */
  public record Ticket(long id, long arrivedAt) {}

  /**
   * The reply of {@code locks.lua}.
   *
   * @param cursor where the next batch begins, which is {@link #FIRST_CURSOR} after the last
   */
  public record LockPage(String cursor, List<LockInfo<EncodedKey>> locks) {}

  /** Where a list of locks begins. */
  public static final String FIRST_CURSOR = "0";

  private final ScriptRunner<K, V> runner;
  private final EntryEncoding<K, V> encoding;

  LockScripts(ScriptRunner<K, V> runner, EntryEncoding<K, V> encoding) {
    this.runner = runner;
    this.encoding = encoding;
  }

  /**
   * Takes a lock, unless it is held or somebody has waited longer.
   *
   * @param ticket the caller's, if it is a waiter
   * @param stays whether it is then in line after a refusal
   * @param successor the waiter that is in line in its place, once it is not
   */
  public KeyReply<V> lock(
      LockRequest request,
      @Nullable Ticket ticket,
      boolean stays,
      @Nullable Ticket successor,
      long owner) {
    EncodedKey key = request.key;
    return runner
        .send(
            LuaScript.LOCK,
            key.partition,
            key.bytes,
            /* value= */ null,
            /* sink= */ null,
            clock ->
                LuaScript.packWithTail(
                    Resp.bytes(request.holder),
                    micros(request.lease),
                    flag(request.onlyIfPresent),
                    owner,
                    key.topic(),
                    request.checked,
                    ticket == null ? 0 : ticket.id,
                    arrival(ticket, clock),
                    flag(stays),
                    successor == null ? 0 : successor.id,
                    arrival(successor, clock)))
        .map(reply -> KeyReply.read(reply, encoding))
        .await();
  }

  /** Takes a waiter out of the key's line. */
  public void withdraw(EncodedKey key, Ticket ticket) {
    send(LuaScript.WITHDRAW, key, ticket.id).await();
  }

  /** Makes a lock end one lease from now. */
  public PendingReply<KeyReply<V>> renew(EncodedKey key, long token, long lease) {
    return send(LuaScript.RENEW, key, token, micros(lease), /* last */ 0);
  }

  /** Gives a lock its last lease, whose end is no lapse. */
  public KeyReply<V> unlockAfter(EncodedKey key, long token, long delay) {
    return send(LuaScript.RENEW, key, token, micros(delay), /* last */ 1).await();
  }

  /** Reads a batch of a partition's locks. A lock may be in several. */
  public LockPage list(PartitionKeys partition, String cursor) {
    ReplyReader reply =
        runner.send(LuaScript.LIST_LOCKS, partition, Resp.bytes(cursor), LuaScript.pack()).await();
    return new LockPage(
        reply.text(), reply.list().stream().map(ReplyReader::new).map(this::readLock).toList());
  }

  private LockInfo<EncodedKey> readLock(ReplyReader lock) {
    return new LockInfo<>(
        encoding.storedKey(lock.bytes()),
        lock.number(),
        lock.text(),
        Instant.EPOCH.plusNanos(lock.nanos()),
        Duration.ofNanos(lock.nanos()));
  }

  private PendingReply<KeyReply<V>> send(LuaScript script, EncodedKey key, long... numbers) {
    return runner
        .send(script, key.partition, key.bytes, LuaScript.pack(numbers))
        .map(reply -> KeyReply.read(reply, encoding));
  }

  /** The latest time that it can have been, so that nobody gets ahead of an earlier waiter. */
  private static long arrival(@Nullable Ticket ticket, ServerClock clock) {
    ServerClock.Reading reading = ticket == null ? null : clock.at(ticket.arrivedAt);
    return reading == null ? StoredFormat.NEVER : reading.latest();
  }
}
