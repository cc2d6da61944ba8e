package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.UnusableServerException;
import dev.latchkey.store.StoreUnavailableException;
import dev.latchkey.store.Write;
import java.util.List;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The writes to one cache that its server may lack. The value of such a write is of no use later,
 * since another JVM may have written a newer one meanwhile. Dropping the entry is always right, at
 * any time and however often, so that is all that {@link InvalidationBacklog} remembers.
 *
 * <p>A cache that is not evictable may lose no entry, and remembers nothing. No method here sends a
 * request or waits for one, so any thread may call them.
 */
public final class PendingInvalidations {
  /** The refusals that pass. After any other, the invalidation would be refused too, for ever. */
  private static final List<String> PASSING = List.of("OOM", "MISCONF", "NOREPLICAS");

  private final Keyspace keyspace;
  private final KeyClassRegistry keyClasses;
  private final boolean evictable;

  PendingInvalidations(Keyspace keyspace, KeyClassRegistry keyClasses, boolean evictable) {
    this.keyspace = keyspace;
    this.keyClasses = keyClasses;
    this.evictable = evictable;
  }

  /** Has the key's entry dropped as soon as possible, and before this manager next uses the key. */
  public void add(EncodedKey key) {
    if (evictable) {
      keyspace.backlog.add(keyspace, key.partition, key.bytes, keyClasses.argumentFor(key));
      keyspace.nearGates.of(key.partition).session().drop(key.bytes);
    }
  }

  /** Does the same for every key of a partition. */
  public void addAll(PartitionKeys partition) {
    if (evictable) {
      keyspace.backlog.addAll(keyspace, partition);
      keyspace.nearGates.of(partition).session().drop(/* key= */ null);
    }
  }

  /** Does the same for the entries of a partition that have a tag. */
  public void addTag(PartitionKeys partition, String tag) {
    if (evictable) {
      keyspace.backlog.addTag(keyspace, partition, tag);
      keyspace.nearGates.of(partition).session().drop(/* key= */ null);
    }
  }

  /** Does the same for every key of the cache. */
  public void addAll() {
    keyspace.partitions.forEach(this::addAll);
  }

  /**
   * Adds the key of a write, unless it only fills or refreshes a key and so outdates nothing, or is
   * made under a lock. A locked entry is not evictable: it keeps what earlier holders have
   * committed.
   */
  public void add(EncodedKey key, Write<?> write) {
    if (write.condition() != Write.Condition.ABSENT && !write.isReload() && write.token() == 0) {
      add(key);
    }
  }

  /** Makes a change. If the server fails it, runs {@code remember} before the caller is told. */
  public static <T extends @Nullable Object> T orElse(Supplier<T> change, Runnable remember) {
    try {
      return change.get();
    } catch (CacheException e) {
      if (e instanceof StoreUnavailableException
          || e instanceof UnusableServerException
          || (e instanceof ErrorReplyException error && PASSING.stream().anyMatch(error::is))) {
        remember.run();
      }
      throw e;
    }
  }

  /** Does the same for a change whose reply is awaited later. */
  public static <T> PendingReply<T> sendOrElse(
      Supplier<PendingReply<T>> change, Runnable remember) {
    PendingReply<T> reply = orElse(change, remember);
    return () -> orElse(reply::await, remember);
  }

  /** Does the same for a change that returns nothing. */
  public static void runOrElse(Runnable change, Runnable remember) {
    PendingInvalidations.<@Nullable Void>orElse(
        () -> {
          change.run();
          return null;
        },
        remember);
  }
}
