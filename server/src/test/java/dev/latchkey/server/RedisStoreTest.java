package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.io.IOException;
import java.util.Properties;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

/** The commands on Redis, through servers that share nothing else. */
class RedisStoreTest extends StoreCommands {
  private Properties settings;

  @Override
  ServerBuilder onSharedCache() {
    RedisServer.assumeInstalled();
    if (settings == null) {
      settings = RedisServer.shared().properties();
    }
    return builder()
        .store(settings.getProperty("latchkey.store"))
        .namespace(settings.getProperty("latchkey.namespace"));
  }

  @Test
  void aLeaseRunsOut() throws Exception {
    long token = holder.cas("getl k 1");

    eventually("the lock ends", () -> other.ask("set k 0 0 1|x").equals("STORED"));

    holder.expect("cas k 0 0 1 " + token + "|y", "EXISTS");
  }

  @Test
  void javaCodeJoinsWithoutAServer() {
    var cache =
        closing(new LatchkeyCachingProvider())
            .getCacheManager(null, null, settings)
            .createCache(MemcachedServer.CACHE_NAME, MemcachedServer.cacheConfiguration());

    assertThat(cache.getAndPut(Key.of("k"), Item.of("java"))).isEqualTo(Item.of("10").withFlags(7));

    other.expect("get k", "VALUE k 0 4|java|END");
  }

  @Test
  void anotherNamespaceSharesNeitherItemsNorBalse() throws Exception {
    Client stranger = connect(start(onSharedCache().namespace("strangers")));

    holder.send("balse");
    first.awaitClose();
    second.awaitClose();

    stranger.expect("get k", "END");
  }

  @Test
  void aStalledRedisBlocksNoEventLoopAndALostOneIsAnErrorUntilItIsBack() throws Exception {
    RedisServer redis = closing(RedisServer.start());
    System.setProperty("latchkey.store-timeout", "20s");
    closing(() -> System.clearProperty("latchkey.store-timeout"));
    MemcachedServer server = start(builder().store(redis.address()));
    Client bystander = connect(server);
    Client waiting = connect(server);

    redis.cli("CLIENT", "PAUSE", 60_000, "WRITE");
    waiting.send("set k 0 0 1|x");
    eventually(
        "the set arrives",
        () -> redis.cli("INFO", "clients").matches("(?s).*blocked_clients:[1-9].*"));
    bystander.expect("verbosity 0", "OK");
    assertThat(waiting.socket.getInputStream().available()).isZero();
    redis.cli("CLIENT", "UNPAUSE");
    assertThat(waiting.line()).isEqualTo("STORED");

    redis.kill();
    assertThat(waiting.ask("set k 0 0 9|flush_all")).matches("SERVER_ERROR [^|]*");
    redis.restart();
    eventually("it is served again", () -> waiting.ask("set k 0 0 1|y").equals("STORED"));
  }

  @Test
  void anUnreachableStoreOrAMemoryLimitStopsTheStart() throws IOException {
    String nobody = "127.0.0.1:" + RedisServer.freePort();

    assertThatThrownBy(builder().store("redis://:hunter2@" + nobody)::start)
        .isInstanceOf(CacheException.class)
        .hasMessageContaining(nobody)
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(onSharedCache().memoryLimit(1 << 24)::start)
        .hasMessageContaining("maxmemory");
  }
}
