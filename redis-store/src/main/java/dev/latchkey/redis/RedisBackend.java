package dev.latchkey.redis;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.redis.client.Client;
import dev.latchkey.redis.client.Location;
import dev.latchkey.redis.client.Wakeups;
import dev.latchkey.redis.codec.Codecs;
import dev.latchkey.store.Backend;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreObserver;
import java.time.Duration;
import java.util.Map;
import javax.cache.CacheException;

/** What one manager's caches share: the connections, and the threads that look after them. */
final class RedisBackend implements Backend {
  private static final Duration SHORTEST = Duration.ofMillis(50);
  private static final Duration LONGEST = Duration.ofDays(1);

  final Client client;
  final Wakeups wakeups;
  final Holders holders;
  final Chore sweeping;
  final BackendContext context;

  private final Chore watching;
  private final EvictionPolicies policies;
  private final String namespace;
  private final boolean clustered;

  RedisBackend(BackendContext context) {
    Location location = Location.parse(context.location());
    Map<String, String> options = context.options();
    this.context = context;
    namespace = options.getOrDefault("namespace", "latchkey");
    clustered = location.mode() == Location.Mode.CLUSTER;
    client = new Client(location, time(options, "store-timeout", "PT5S"), context.threads());
    wakeups = new Wakeups(client, Partition.channel(namespace), context.threads());
    holders = new Holders(time(options, "hold-lease", "PT10S"), context.threads());
    sweeping = new Chore(Duration.ofMillis(400), context.threads());
    watching = new Chore(Duration.ofMillis(500), context.threads());
    policies =
        new EvictionPolicies(client, Boolean.parseBoolean(options.get("lock-on-evicting-server")));
    if (location.mode() == Location.Mode.SENTINEL) {
      watching.add(
          () -> {
            client.checkForFailover();
            return false;
          });
    }
  }

  @Override
  public <K, V> Store<K, V> open(
      String cacheName, LatchkeyConfiguration<K, V> settings, StoreObserver<K, V> observer) {
    Keyspace keyspace = keyspace(cacheName);
    if (settings.getClock() != null) {
      throw unsupported(cacheName, "setClock", "Leases and expiry run on the server's clock.");
    } else if (settings.getMaximumMemory().isPresent()) {
      throw unsupported(cacheName, "maximum-memory", "Use maximum-size, or Redis's maxmemory.");
    } else if (settings.getMaximumSize().orElse(Long.MAX_VALUE) < keyspace.partitions.size()) {
      throw unsupported(
          cacheName,
          "a maximum-size below " + keyspace.partitions.size(),
          "In a cluster, that many partitions share the limit.");
    }
    Codecs<K, V> codecs = Codecs.of(cacheName, settings, context.options(), context.classLoader());
    var store = new RedisStore<>(this, keyspace, codecs, settings, observer);
    store.attach();
    return store;
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public void destroy(String cacheName) {
    keyspace(cacheName).destroy();
  }

  @Override
  public void close() {
    watching.close();
    sweeping.close();
    holders.close();
    wakeups.close();
    client.close();
  }

  private Keyspace keyspace(String cacheName) {
    return new Keyspace(
        cacheName, Partition.allOf(namespace, cacheName, clustered), client, policies);
  }

  private static Duration time(Map<String, String> options, String name, String byDefault) {
    Duration time = Duration.parse(options.getOrDefault(name, byDefault));
    if (time.compareTo(SHORTEST) < 0 || time.compareTo(LONGEST) > 0) {
      throw new CacheException("Bad setting latchkey." + name + ": use a time from 50ms to 1d");
    }
    return time;
  }

  private static CacheException unsupported(String cacheName, String setting, String remedy) {
    return new CacheException(
        "Cache '" + cacheName + "': the Redis store does not support " + setting + ". " + remedy);
  }
}
