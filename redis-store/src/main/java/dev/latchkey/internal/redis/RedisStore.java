package dev.latchkey.internal.redis;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.redis.changes.RedisChanges;
import dev.latchkey.internal.redis.claims.EndedLocks;
import dev.latchkey.internal.redis.claims.RedisClaims;
import dev.latchkey.internal.redis.claims.RedisWaits;
import dev.latchkey.internal.redis.codec.Codecs;
import dev.latchkey.internal.redis.memory.NamespaceMemory;
import dev.latchkey.internal.redis.memory.NamespaceMemory.OpenCache;
import dev.latchkey.internal.redis.script.CacheScripts;
import dev.latchkey.internal.redis.script.EntryEncoding;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreChanges;
import dev.latchkey.store.StoreClaims;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoreReads;
import dev.latchkey.store.StoreUnavailableException;
import dev.latchkey.store.StoreWrites;
import java.lang.reflect.Type;
import java.util.List;
import java.util.function.Consumer;

/**
 * A cache's entries in Redis. The server has all the state and its scripts make every decision, so
 * any number of JVMs can have the same cache open, and none of them is special.
 *
 * <p>Nothing depends on the sweeper having been there first: each script catches its key up with
 * the server's clock. Every manager sweeps, and whichever gets to an entry first records its expiry
 * for all.
 */
final class RedisStore<K, V> implements Store<K, V> {
  static final long SWEEP_INTERVAL_NANOS = MILLISECONDS.toNanos(400);

  private static final System.Logger LOG = System.getLogger(RedisStore.class.getName());

  private final PeriodicTasks.Task sweep = this::sweep;
  private final PeriodicTasks sweeper;
  private final NamespaceMemory memory;
  private final Keyspace keyspace;
  private final Codecs<K, V> codecs;
  private final StoreObserver<K, V> observer;
  private final CacheScripts<K, V> scripts;
  private final RedisReads<K, V> reads;
  private final RedisWrites<K, V> writes;
  private final RedisClaims<K, V> claims;
  private final RedisChanges<K, V> changes;
  private volatile boolean attached;

  RedisStore(
      RedisBackend backend,
      Keyspace keyspace,
      Codecs<K, V> codecs,
      LatchkeyConfiguration<K, V> settings,
      StoreObserver<K, V> observer) {
    this.sweeper = backend.sweeper;
    this.memory = backend.memory;
    this.keyspace = keyspace;
    this.codecs = codecs;
    this.observer = observer;
    var encoding = new EntryEncoding<>(keyspace, codecs);
    changes =
        new RedisChanges<>(
            keyspace, encoding, observer, backend.context.threads(), settings.getFeedRetention());
    scripts = new CacheScripts<>(keyspace, encoding, changes, observer, memory, settings);
    var waits = new RedisWaits<>(scripts, backend.renewer, settings.getBusyTimeout());
    var endedLocks = new EndedLocks();
    var unreadable = new UnreadableEntries<>(scripts);
    reads = new RedisReads<>(scripts, unreadable);
    writes = new RedisWrites<>(scripts, waits, endedLocks, unreadable);
    claims = new RedisClaims<>(scripts, waits, backend.renewer, endedLocks);
  }

  /** Fails at once on a wrong password or format, but lets an application start in an outage. */
  void attach() {
    try {
      attach(/* afterOutage= */ false);
    } catch (StoreUnavailableException e) {
      LOG.log(WARNING, e.getMessage() + " Calls will fail until it is back.");
    }
    sweeper.add(sweep);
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
  public StoreChanges<K, V> changes() {
    return changes;
  }

  @Override
  public Consumer<List<Type>> typeDeclarations() {
    return codecs::declare;
  }

  @Override
  public Usage usage() {
    List<Keyspace.Counts> counts = keyspace.everywhere(keyspace::count);
    return new Usage(
        counts.stream().mapToLong(Keyspace.Counts::entries).sum(),
        counts.stream().mapToLong(Keyspace.Counts::locks).sum(),
        /* heapBytes= */ 0);
  }

  @Override
  public void close() {
    sweeper.remove(sweep);
    keyspace.close();
    memory.closed(keyspace);
    changes.report(/* wanted= */ false);
    claims.close();
  }

  private void attach(boolean afterOutage) {
    keyspace.attach(afterOutage, scripts.evictable);
    memory.opened(new OpenCache(keyspace, observer::evicted, changes::keepRecording));
    attached = true;
  }

  private long sweep() {
    try {
      if (!attached) {
        attach(/* afterOutage= */ true);
      }
      boolean more = !observer.isCongested() && keyspace.everywhere(scripts::sweep).contains(true);
      return more ? 0 : SWEEP_INTERVAL_NANOS;
    } catch (StoreUnavailableException reportedByCallers) {
      return SWEEP_INTERVAL_NANOS;
    }
  }
}
