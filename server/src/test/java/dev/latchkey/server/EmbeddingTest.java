package dev.latchkey.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import javax.cache.CacheManager;
import javax.cache.integration.CacheLoader;
import javax.cache.management.CacheStatisticsMXBean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmbeddingTest extends WithServers {
  private final Semaphore entered = new Semaphore(0);
  private final CompletableFuture<Void> gate = new CompletableFuture<>();

  @Test
  void javaCodeAndClientsShareItemsAndLocks() throws IOException {
    CacheManager manager = manager();
    LockingCache<Key, Item> cache =
        LockingCache.of(manager.createCache("memcached", MemcachedServer.cacheConfiguration()));
    MemcachedServer server = MemcachedServer.builder().cache(cache).port(0).start();

    cache.put(Key.of("greeting"), Item.of("hello"));

    Client client = connect(closing(server));
    LockHandle handle = new LockHandle(client.cas("getl greeting"));
    assertThatThrownBy(() -> cache.remove(Key.of("greeting")))
        .isInstanceOf(EntryLockedException.class);
    cache.putAndUnlock(Key.of("greeting"), Item.of("hi").withFlags(-1), handle);
    client.expect("get greeting", "VALUE greeting 4294967295 2|hi|END");

    String wire = new String("é".getBytes(UTF_8), ISO_8859_1);
    client.expect("set " + wire + " 0 0 2|" + wire, "STORED");
    assertThat(cache.get(Key.of("é")).text()).isEqualTo("é");
  }

  @Test
  void aSlowLoaderDelaysOnlyItsOwnConnectionWhoseRepliesStayInOrder() throws Exception {
    MemcachedServer server = serveLoading(key -> key.text().equals("slow") ? slowly() : null);
    Client waiting = connect(server).send("mg slow v|set a 0 0 1|1|incr a 1");
    entered.acquire();

    connect(server).expect("get a|set b 0 0 1|x", "END|STORED");
    gate.complete(null);

    waiting.expect("mg a v", "VA 4|late|STORED|2|VA 1|2");
  }

  @Test
  void aSlowProcessorDelaysOnlyWritersOfItsKey() throws Exception {
    var cache = cache(onMovedClock());
    MemcachedServer server = start(builder().cache(cache));
    threads.execute(() -> cache.invoke(Key.of("k"), (entry, arguments) -> slowly()));
    entered.acquire();
    Client waiting = connect(server).send("set k 0 0 1|x");
    Client other = connect(server);
    eventually("the set arrives", () -> other.stat("total_connections") == 2);

    other.expect("get k|set b 0 0 1|x", "END|STORED");
    gate.complete(null);

    assertThat(waiting.line()).isEqualTo("STORED");
  }

  @ParameterizedTest
  @CsvSource({"gat -1 k,VALUE k 0 1,END", "mg k v T-1,VA 1,EN"})
  void ofTwoReadsThatEndAnItemOnlyOneGetsIt(String request, String hit, String miss)
      throws Exception {
    var cache = cache(MemcachedServer.cacheConfiguration().setStatisticsEnabled(true));
    var statistics = cache.unwrap(CacheStatisticsMXBean.class);
    MemcachedServer server = start(builder().cache(cache));
    cache.put(Key.of("k"), Item.of("x"));
    threads.execute(() -> cache.invoke(Key.of("k"), (entry, arguments) -> slowly()));
    entered.acquire();
    long hits = statistics.getCacheHits();
    Client first = connect(server).send(request);
    Client second = connect(server).send(request);
    eventually("both have read the item", () -> statistics.getCacheHits() == hits + 2);

    gate.complete(null);

    assertThat(List.of(first.line(), second.line())).containsExactlyInAnyOrder(hit, miss);
  }

  @Test
  void aFailingLoaderIsOneLineOfError() throws IOException {
    Client client =
        connect(
            serveLoading(
                key -> {
                  throw new IllegalStateException("secret");
                }));

    client.expect("mg YQ0KRU5E b", "SERVER_ERROR Cache 'items': key 'a??END' could not be loaded.");
  }

  @Test
  void closingFinishesTheRequestsInHandAndLeavesTheCacheOpen() throws Exception {
    var cache = loading(key -> slowly());
    MemcachedServer server = start(builder().cache(cache));
    Client idle = connect(server);
    Client midway = connect(server).write("mn\r\nset k 0 0 4\r\nab");
    Client waiting = connect(server).send("mg slow v|mn");
    midway.line();
    entered.acquire();

    Future<?> closed = threads.submit(server::close);
    assertThat(idle.rest()).isEmpty();
    gate.complete(null);

    assertThat(waiting.rest()).isEqualTo("VA 4|late|MN|");
    assertThat(midway.send("cd").rest()).isEqualTo("STORED|");
    closed.get();
    assertThat(cache.get(Key.of("k"))).isEqualTo(Item.of("abcd"));
  }

  @Test
  void theServerStopsWhenItsCacheIsClosed() throws Exception {
    var cache = cache(onMovedClock());
    Client client = connect(start(builder().cache(cache)));
    client.expect("mg k", "EN");

    cache.getCacheManager().close();

    assertThat(client.rest()).isEmpty();
  }

  @Test
  void settingsThatAGivenCacheWouldIgnoreAreRefused() {
    assertThatThrownBy(() -> builder().cache(cache(onMovedClock())).memoryLimit(1 << 24).start())
        .hasMessageContaining("takes no memory limit");
  }

  private Item slowly() {
    entered.release();
    gate.join();
    return Item.of("late");
  }

  private MemcachedServer serveLoading(Function<Key, Item> source) throws IOException {
    return start(builder().cache(loading(source)));
  }

  private LockingCache<Key, Item> loading(Function<Key, Item> source) {
    var loader =
        new CacheLoader<Key, Item>() {
          @Override
          public Item load(Key key) {
            return source.apply(key);
          }

          @Override
          public Map<Key, Item> loadAll(Iterable<? extends Key> keys) {
            throw new UnsupportedOperationException();
          }
        };
    return cache(onMovedClock().setReadThrough(true).setCacheLoaderFactory(() -> loader));
  }
}
