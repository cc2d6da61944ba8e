package dev.latchkey.internal.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LatchkeyStoreMXBean;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.redis.claims.HoldRenewer;
import dev.latchkey.internal.redis.claims.LockRenewer;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.internal.redis.client.RedisTransport;
import dev.latchkey.internal.redis.codec.Codecs;
import dev.latchkey.internal.redis.memory.NamespaceMemory;
import dev.latchkey.internal.redis.near.NearContext;
import dev.latchkey.internal.redis.script.CacheNames;
import dev.latchkey.internal.redis.script.InvalidationBacklog;
import dev.latchkey.internal.redis.script.Keyspace;
import dev.latchkey.internal.redis.script.MaxmemoryPolicies;
import dev.latchkey.internal.redis.script.NearNotices;
import dev.latchkey.internal.redis.script.Notices;
import dev.latchkey.internal.redis.script.TaggedCaches;
import dev.latchkey.store.Backend;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreObserver;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What one manager's caches share: the connections, and the threads that look after them. */
final class RedisBackend implements Backend {
  final HoldRenewer renewer;
  final LockRenewer lockRenewer;
  final LockOwners owners;
  final NamespaceMemory memory;
  final TaggedCaches taggedCaches;
  final NodeTasks tasks;
  final Notices notices;
  final NearNotices nearNotices;
  final NearContext nearContext;

  private final BackendContext context;
  private final RedisTransport client;
  private final MaxmemoryPolicies policies;
  private final InvalidationBacklog backlog;
  private final PeriodicTasks memoryChecks;
  private final RedisSettings options;

  RedisBackend(BackendContext context) {
    this.context = context;
    options = RedisSettings.of(context);
    String wakeChannel = Partitioning.channel(options.namespace());
    client =
        RedisTransport.open(
            options.connectable(context),
            options.timeout(),
            options.replicaDownAfter(),
            wakeChannel,
            context.threads());
    renewer = new HoldRenewer(options.holdLease(), client, context.threads());
    lockRenewer = new LockRenewer(client, context.threads());
    owners = new LockOwners(context.get(LockOwners.INSTANCE_NAME));
    tasks = new NodeTasks("Looking after a cache in Redis", client, context.threads());
    notices = new Notices(client, tasks);
    nearNotices = new NearNotices(client.wakeups());
    nearContext = new NearContext(options.nearCacheLease(), client, context.threads());
    backlog = new InvalidationBacklog(options.timeout(), tasks);
    policies = new MaxmemoryPolicies(client, options.locksOnEvictingServer());
    var names = new CacheNames(client, Partitioning.cacheNames(options.namespace()));
    memoryChecks =
        new PeriodicTasks(
            "Looking after Redis's memory", MILLISECONDS.toNanos(400), context.threads());
    memory = new NamespaceMemory(client, names, this::keyspace, memoryChecks);
    var list = List.of(Partitioning.taggedCaches(options.namespace()));
    taggedCaches =
        new TaggedCaches(
            new Keyspace("*", list, client, policies, backlog), names::all, this::keyspace, tasks);
  }

  @Override
  public <K, V> Store<K, V> open(
      String cacheName, LatchkeyConfiguration<K, V> settings, StoreObserver<K, V> observer) {
    Keyspace keyspace = keyspace(cacheName);

    Codecs<K, V> codecs =
        Codecs.of(cacheName, settings, options.codecOptions(), context.classLoader());
    var store = new RedisStore<>(this, keyspace, codecs, settings, observer);
    store.attach();
    return store;
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public Optional<LatchkeyStoreMXBean> status() {
    return Optional.of(client.status());
  }

  @Override
  public Set<String> removeByTag(String tag, Set<String> open) {
    return taggedCaches.remove(tag, open);
  }

  @Override
  public void destroy(String cacheName) {
    taggedCaches.destroy(keyspace(cacheName));
    memory.destroyed(cacheName);
  }

  @Override
  public void close() {
    tasks.close();
    nearContext.close();
    memoryChecks.close();
    renewer.close();
    lockRenewer.close();
    client.settle();
    taggedCaches.close();
    backlog.close();
    client.close();
  }

  private Keyspace keyspace(String cacheName) {
    return new Keyspace(
        cacheName,
        Partitioning.allOf(options.namespace(), cacheName, options.clustered()),
        client,
        policies,
        backlog);
  }
}
