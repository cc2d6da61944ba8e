package dev.latchkey.internal.redis;

import static dev.latchkey.store.SharedStoreSettings.ALLOWED_PACKAGES;
import static dev.latchkey.store.SharedStoreSettings.CREDENTIALS;
import static dev.latchkey.store.SharedStoreSettings.SSL_CIPHERS;
import static dev.latchkey.store.SharedStoreSettings.SSL_CONTEXT;
import static dev.latchkey.store.SharedStoreSettings.SSL_PROTOCOLS;
import static dev.latchkey.store.SharedStoreSettings.STRUCTURAL_KEYS;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.SslContextSupplier;
import dev.latchkey.internal.redis.client.Location;
import dev.latchkey.internal.redis.client.Logins;
import dev.latchkey.internal.redis.client.Tls;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.SharedStoreSettings;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import javax.cache.CacheException;
import javax.cache.configuration.Factory;
import javax.net.ssl.SSLContext;

/** The settings of one manager on Redis. */
record RedisSettings(
    Location location,
    String namespace,
    Duration timeout,
    Duration holdLease,
    Duration nearCacheLease,
    Duration replicaDownAfter,
    boolean locksOnEvictingServer,
    Map<String, String> codecOptions) {

  static RedisSettings of(BackendContext context) {
    Location location = Location.parse(context.location());
    if (!location.tls()
        && (context.get(SSL_CONTEXT).isPresent()
            || !context.get(SSL_PROTOCOLS).isEmpty()
            || !context.get(SSL_CIPHERS).isEmpty())) {
      throw new CacheException(
          "latchkey.ssl-context, ssl-protocols or ssl-ciphers is set, but the address in"
              + " latchkey.store has no TLS. Begin it with rediss, or remove the setting.");
    }
    return new RedisSettings(
        location,
        context.get(SharedStoreSettings.NAMESPACE),
        context.get(SharedStoreSettings.STORE_TIMEOUT),
        context.get(SharedStoreSettings.HOLD_LEASE),
        context.get(SharedStoreSettings.NEAR_CACHE_LEASE),
        context.get(SharedStoreSettings.REPLICA_DOWN_AFTER),
        context.get(SharedStoreSettings.LOCK_ON_EVICTING_SERVER),
        Map.of(
            ALLOWED_PACKAGES.name(), String.join(",", context.get(ALLOWED_PACKAGES)),
            STRUCTURAL_KEYS.name(), String.join(",", context.get(STRUCTURAL_KEYS))));
  }

  /** Returns the location with the user's suppliers, which this creates if they were named. */
  Location connectable(BackendContext context) {
    SslContextSupplier contexts =
        context.get(SSL_CONTEXT).map(Factory::create).orElse(SSLContext::getDefault);
    return location.with(
        new Tls(contexts, context.get(SSL_PROTOCOLS), context.get(SSL_CIPHERS)),
        context
            .get(CREDENTIALS)
            .map(factory -> new Logins(factory.create(), timeout, context.threads()))
            .orElse(null));
  }

  boolean clustered() {
    return location.mode() == Location.Mode.CLUSTER;
  }

  /** Returns why a cache on Redis cannot have these settings, if it cannot. */
  Optional<String> refusal(LatchkeyConfiguration<?, ?> cache) {
    if (cache.getClock() != null) {
      return unsupported(
          "setClock or latchkey.clock", "Leases and expiry run on the server's clock.");
    } else if (cache.getMaximumMemory().isPresent()) {
      return unsupported("maximum-memory", "Use maximum-size, or Redis's maxmemory.");
    } else if (clustered()
        && cache.getMaximumSize().orElse(Long.MAX_VALUE) < Partitioning.IN_A_CLUSTER) {
      return unsupported(
          "a maximum-size below " + Partitioning.IN_A_CLUSTER,
          "In a cluster, that many partitions share the limit.");
    }
    return Optional.empty();
  }

  private static Optional<String> unsupported(String setting, String remedy) {
    return Optional.of("the Redis store does not support " + setting + ". " + remedy);
  }
}
