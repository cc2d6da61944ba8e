package dev.latchkey.internal.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.redis.changes.RedisChanges;
import dev.latchkey.internal.redis.claims.RedisClaims;
import dev.latchkey.internal.redis.claims.RedisLocks;
import dev.latchkey.internal.redis.claims.RedisWaits;
import dev.latchkey.internal.redis.codec.Codecs;
import dev.latchkey.internal.redis.memory.NamespaceMemory;
import dev.latchkey.internal.redis.memory.NamespaceMemory.OpenCache;
import dev.latchkey.internal.redis.script.BulkScripts;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EntryEncoding;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.NearNotices;
import dev.latchkey.store.NearSource;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreChanges;
import dev.latchkey.store.StoreClaims;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreReads;
import dev.latchkey.store.StoreRefreshes;
import dev.latchkey.store.StoreTags;
import dev.latchkey.store.StoreWrites;
import java.lang.reflect.Type;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A cache's entries in Redis. The server has all the state and its scripts make every decision, so
 * any number of JVMs can have the same cache open, and none of them is special.
 */
final class RedisStore<K, V> implements Store<K, V> {
  private final NamespaceMemory memory;
  private final Keyspace keyspace;
  private final Codecs<K, V> codecs;
  private final CacheScripts<K, V> scripts;
  private final RedisReads<K, V> reads;
  private final RedisWrites<K, V> writes;
  private final RedisClaims<K, V> claims;
  private final RedisChanges<K, V> changes;
  private final @Nullable RedisRefreshes<K, V> refreshes;
  private final RedisTags<K, V> tags;
  private final Sweeps sweeps;
  private final Attachment attachment;
  private final NearNotices nearNotices;
  private final @Nullable RedisNearSource<K, V> near;

  RedisStore(
      RedisBackend backend,
      Keyspace keyspace,
      Codecs<K, V> codecs,
      LatchkeyConfiguration<K, V> settings,
      StoreObserver<K, V> observer) {
    this.memory = backend.memory;
    this.keyspace = keyspace;
    this.codecs = codecs;
    var encoding = new EntryEncoding<>(keyspace, codecs);
    changes =
        new RedisChanges<>(
            keyspace, encoding, observer, backend.notices, settings.getFeedRetention());
    var listing = backend.taggedCaches.opening(keyspace);
    scripts = new CacheScripts<>(keyspace, encoding, changes, observer, memory, listing, settings);
    var waits = new RedisWaits<>(scripts, backend.renewer, settings.getBusyTimeout());
    var locks = new RedisLocks<>(scripts, waits, backend.lockRenewer, backend.owners, observer);
    var unreadable = new UnreadableEntries<>(scripts);
    reads = new RedisReads<>(scripts, unreadable);
    writes = new RedisWrites<>(scripts, waits, locks.ownLocks, unreadable);
    claims = new RedisClaims<>(scripts, waits, backend.renewer, locks);
    refreshes =
        settings
            .getRefreshAfterWrite()
            .map(NANOSECONDS::convert)
            .map(age -> new RedisRefreshes<>(scripts, age, backend.renewer.leaseNanos))
            .orElse(null);
    near =
        settings.isNearCache() ? new RedisNearSource<>(backend, scripts, reads, unreadable) : null;
    keyspace.nearGates.afterEachWait(observer::waitedForNearCaches);
    nearNotices = backend.nearNotices;
    nearNotices.add(keyspace);
    tags = new RedisTags<>(scripts, writes, waits);
    sweeps = new Sweeps(scripts, observer, backend.notices);
    attachment =
        new Attachment(
            keyspace,
            afterOutage -> {
              keyspace.attaching.attach(afterOutage, scripts.evictable);
              if (near != null) {
                near.sessions.start();
              }
              memory.opened(new OpenCache(keyspace, observer::evicted, changes::keepRecording));
            },
            backend.tasks);
  }

  void attach() {
    try {
      attachment.begin();
    } catch (RuntimeException | Error e) {
      FailureCollector.closeAfter(e, this);
      throw e;
    }
  }

  @Override
  public StoreReads<K, V> reads() {
    return reads;
  }

  @Override
  public StoreWrites<K, V> writes() {
    return writes;
  }

  @Override
  public StoreClaims<K, V> claims() {
    return claims;
  }

  @Override
  public StoreTags<K, V> tags() {
    return tags;
  }

  @Override
  public StoreChanges<K, V> changes() {
    return changes;
  }

  @Override
  public @Nullable StoreRefreshes<K, V> refreshes() {
    return refreshes;
  }

  @Override
  public Consumer<List<Type>> typeDeclarations() {
    return codecs::declare;
  }

  @Override
  public @Nullable NearSource<K, V> nearSource() {
    return near;
  }

  @Override
  public Usage usage() {
    List<BulkScripts.Counts> counts = keyspace.everywhere(keyspace.bulk::count);
    return new Usage(
        counts.stream().mapToLong(BulkScripts.Counts::entries).sum(),
        counts.stream().mapToLong(BulkScripts.Counts::locks).sum(),
        /* heapBytes= */ 0);
  }

  @Override
  public void close() {
    attachment.cancel();
    sweeps.close();
    keyspace.close();
    memory.closed(keyspace);
    changes.close();
    claims.close();
    if (near != null) {
      near.sessions.close();
    }
    nearNotices.remove(keyspace);
  }
}
