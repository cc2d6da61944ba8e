package dev.latchkey.server;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.server.codec.ItemCodec;
import dev.latchkey.internal.server.codec.KeyCodec;
import dev.latchkey.internal.server.net.ConnectionAcceptor;
import dev.latchkey.internal.server.protocol.ServerContext;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import javax.cache.configuration.FactoryBuilder;

/**
 * Serves one cache over memcached's protocols. Java code and the clients share its items, its
 * versions and its locks.
 *
 * <pre>{@code
 * Cache<Key, Item> cache = manager.createCache("memcached", MemcachedServer.cacheConfiguration());
 * try (var server = MemcachedServer.builder().cache(cache).start()) {
 *   cache.put(Key.of("greeting"), Item.of("hello"));
 *   server.awaitClose();
 * }
 * }</pre>
 */
public final class MemcachedServer implements AutoCloseable {
  /** The name of the cache that a server opens for itself, and shares with others on Redis. */
  public static final String CACHE_NAME = "memcached";

  private static final Duration GRACE = Duration.ofSeconds(10);
  private static final long WATCH_MILLIS = 200;

  private final ScheduledExecutorService watcher =
      Executors.newSingleThreadScheduledExecutor(
          new DefaultThreadFactory("latchkey-server-watcher", /* daemon= */ true));
  private final CountDownLatch closed = new CountDownLatch(1);
  private final List<InetSocketAddress> addresses = new ArrayList<>();
  private final ServedCache served;
  private final ShutdownSignal signal;
  private final ServerContext context;
  private final ConnectionAcceptor acceptor;

  MemcachedServer(
      ServedCache served,
      ShutdownSignal signal,
      ServerContext context,
      ConnectionAcceptor acceptor) {
    this.served = served;
    this.signal = signal;
    this.context = context;
    this.acceptor = acceptor;
  }

  /** Returns a builder for a server on 127.0.0.1:11211, with a cache of its own in the heap. */
  public static ServerBuilder builder() {
    return new ServerBuilder();
  }

  /** Returns what a cache needs to be served on any store. Add your own settings to it. */
  public static LatchkeyConfiguration<Key, Item> cacheConfiguration() {
    return new LatchkeyConfiguration<Key, Item>()
        .setTypes(Key.class, Item.class)
        .setKeyCodecFactory(FactoryBuilder.factoryOf(KeyCodec.class))
        .setValueCodecFactory(FactoryBuilder.factoryOf(ItemCodec.class))
        .setStoreEncoded(true);
  }

  /** Returns where the server listens. */
  public List<InetSocketAddress> addresses() {
    return List.copyOf(addresses);
  }

  /** Returns the port, which is the way to learn it after asking for port 0. */
  public int port() {
    return addresses.get(0).getPort();
  }

  /** Waits until the server has stopped, by {@link #close} or by {@code balse}. */
  public void awaitClose() throws InterruptedException {
    closed.await();
  }

  /**
   * Stops accepting, gives the requests in hand up to ten seconds to finish, and returns when the
   * server has stopped. A cache that the server was given stays open.
   */
  @Override
  public synchronized void close() {
    if (closed.getCount() == 0) {
      return;
    }
    try {
      watcher.shutdown();
      acceptor.close(GRACE);
      served.close();
    } finally {
      closed.countDown();
    }
  }

  synchronized void listen(List<InetAddress> hosts, int port) throws IOException {
    for (InetAddress host : hosts) {
      addresses.add(
          acceptor.bind(new InetSocketAddress(host, addresses.isEmpty() ? port : port())));
    }
    var unused = watcher.scheduleWithFixedDelay(this::watch, 0, WATCH_MILLIS, MILLISECONDS);
  }

  /** Stops the server when told to, and runs a delayed flush even if no command arrives. */
  private void watch() {
    try {
      if (served.cache().isClosed() || signal.isRaised()) {
        close();
      } else {
        context.flusher.tick();
      }
    } catch (Throwable e) { // Anything that escaped would cancel every later run.
      if (!watcher.isShutdown() && !served.cache().isClosed()) {
        context.log.warn("The store", "cannot be reached: see the cause.", e);
      }
    }
  }
}
