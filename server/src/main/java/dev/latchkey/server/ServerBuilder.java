package dev.latchkey.server;

import dev.latchkey.internal.server.memory.JavaHeap;
import dev.latchkey.internal.server.net.ConnectionAcceptor;
import dev.latchkey.internal.server.protocol.AuthFile;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.internal.server.protocol.ServerLimits;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Properties;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link MemcachedServer}, one for each flag of the command line. A value out of
 * range is an {@link IllegalArgumentException}.
 */
public final class ServerBuilder {
  private final Properties storeSettings = new Properties();
  private List<String> hosts = List.of("127.0.0.1");
  private int port = 11211;
  private int threads = 4;
  private int maxConnections = 1024;
  private int maxItemSize = JavaHeap.DEFAULT_MAX_ITEM_SIZE;
  private OptionalLong memoryLimit = OptionalLong.empty();
  private @Nullable Cache<Key, Item> cache;
  private @Nullable Path authFile;
  private @Nullable Path tlsCertificates;
  private @Nullable Path tlsKey;
  private boolean allowUnauthenticatedRemote;
  private boolean enableShutdown;
  private boolean disableEvictions;

  ServerBuilder() {}

  /** Sets the names or addresses to listen on. The default is 127.0.0.1. */
  public ServerBuilder listen(String... hosts) {
    this.hosts = List.of(hosts);
    if (this.hosts.isEmpty() || this.hosts.stream().anyMatch(String::isBlank)) {
      throw new IllegalArgumentException("An address to listen on (-l) is missing.");
    }
    return this;
  }

  /** Sets the port, or 0 for any free one. The default is 11211. */
  public ServerBuilder port(int port) {
    this.port = (int) within("The port (-p)", port, 0, 65_535);
    return this;
  }

  /** Sets the number of event loops. The default is 4. */
  public ServerBuilder threads(int threads) {
    this.threads = (int) within("The number of threads (-t)", threads, 1, 1024);
    return this;
  }

  /** Sets how many clients are served at once. The default is 1024. */
  public ServerBuilder maxConnections(int connections) {
    maxConnections = (int) within("The connection limit (-c)", connections, 1, 1 << 24);
    return this;
  }

  /** Sets the most bytes in a value, from 1 KiB to 1 GiB. The default is 1 MiB. */
  public ServerBuilder maxItemSize(long bytes) {
    maxItemSize = (int) within("The bytes in the largest value (-I)", bytes, 1 << 10, 1 << 30);
    return this;
  }

  /** Sets the bytes of the server's own cache in the heap. The default is 64 MiB. */
  public ServerBuilder memoryLimit(long bytes) {
    memoryLimit = OptionalLong.of(within("The bytes of memory (-m)", bytes, 1 << 20, 1L << 50));
    return this;
  }

  /** Makes the server's own cache refuse writes when it is full, and lose no item. */
  public ServerBuilder disableEvictions(boolean disabled) {
    disableEvictions = disabled;
    return this;
  }

  /** Puts the server's own cache on a store, such as {@code redis://host:6379}. */
  public ServerBuilder store(String address) {
    storeSettings.setProperty("latchkey.store", address);
    return this;
  }

  /** Keeps the server's own cache apart from other applications' on a shared store. */
  public ServerBuilder namespace(String namespace) {
    storeSettings.setProperty("latchkey.namespace", namespace);
    return this;
  }

  /**
   * Serves this Latchkey cache, made from {@link MemcachedServer#cacheConfiguration}, in place of
   * one of the server's own. The server stops if the cache is closed.
   */
  public ServerBuilder cache(Cache<Key, Item> cache) {
    this.cache = cache;
    return this;
  }

  /** Lets in only the clients that send one of this file's {@code user:password} lines. */
  public ServerBuilder authFile(Path file) {
    authFile = file;
    return this;
  }

  /** Speaks only TLS, with a certificate chain and its PKCS #8 private key from PEM files. */
  public ServerBuilder tls(Path certificates, Path key) {
    tlsCertificates = certificates;
    tlsKey = key;
    return this;
  }

  /** Allows listening beyond loopback without an auth file, open to all who can connect. */
  public ServerBuilder allowUnauthenticatedRemote(boolean allowed) {
    allowUnauthenticatedRemote = allowed;
    return this;
  }

  /** Lets clients stop every server on the same store and namespace with {@code balse}. */
  public ServerBuilder enableShutdown(boolean enabled) {
    enableShutdown = enabled;
    return this;
  }

  /**
   * Starts a server, and returns once it listens.
   *
   * @throws IOException if a file cannot be used, or an address cannot be listened on
   * @throws IllegalArgumentException if the settings contradict each other, or are not safe
   * @throws javax.cache.CacheException if the store cannot be opened
   */
  public MemcachedServer start() throws IOException {
    List<InetAddress> addresses = permittedAddresses();
    AuthFile credentials = authFile == null ? null : AuthFile.read(authFile);
    SslContext tls =
        tlsCertificates == null || tlsKey == null
            ? null
            : ConnectionAcceptor.tls(tlsCertificates, tlsKey);
    ServedCache served = served();
    Runnable undo = served::close;
    try {
      var signal = new ShutdownSignal(served.cache().getCacheManager());
      var context =
          new ServerContext(
              served.cache(),
              served.mayBlock(),
              new ServerLimits(threads, maxConnections, maxItemSize, served.fullAtBytes()),
              credentials,
              enableShutdown ? signal::raise : null);
      var server =
          new MemcachedServer(
              served, signal, context, new ConnectionAcceptor(context, threads, tls));
      undo = server::close;
      server.listen(addresses, port);
      return server;
    } catch (IOException | RuntimeException e) {
      undo.run();
      throw e;
    }
  }

  /** Resolves the hosts once, so that the addresses that are checked are those that are bound. */
  List<InetAddress> permittedAddresses() throws IOException {
    List<InetAddress> addresses = new ArrayList<>();
    for (String host : hosts) {
      InetAddress address;
      try {
        address = InetAddress.getByName(host.strip());
      } catch (UnknownHostException e) {
        throw new IOException("Cannot listen on " + host + ": it is not a host or an address.", e);
      }
      if (!address.isLoopbackAddress() && authFile == null && !allowUnauthenticatedRemote) {
        throw new IllegalArgumentException(
            "Refusing to listen on "
                + host
                + " without authentication: anyone who can connect could read and change the"
                + " cache. Use --auth-file, or --allow-unauthenticated-remote if you mean that.");
      }
      addresses.add(address);
    }
    return addresses.stream().distinct().toList();
  }

  private ServedCache served() {
    if (cache == null) {
      return ServedCache.open(storeSettings, memoryLimit, maxItemSize, !disableEvictions);
    } else if (memoryLimit.isPresent() || disableEvictions || !storeSettings.isEmpty()) {
      throw new IllegalArgumentException(
          "A server that is given a cache takes no memory limit, store, namespace or rule for eviction. Set"
              + " them on the cache and its manager.");
    }
    return ServedCache.borrow(cache);
  }

  private static long within(String what, long value, long least, long most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, not %d.".formatted(what, least, most, value));
    }
    return value;
  }
}
