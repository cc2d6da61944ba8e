package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.Certificate;
import dev.latchkey.redis.testing.RedisServer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import javax.cache.CacheException;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;

/** Passwords, ACL users, databases and TLS. */
class AccessTest extends Managers {
  static final String RIGHTS = "+@read +@write +@scripting +@connection +time -@dangerous";

  @Test
  void aPasswordIsUsedAndNeverShown() {
    RedisServer redis = closing(RedisServer.start("requirepass p@ss/w:rd+%"));

    LockingCache<String, String> cache = cache(at(redis, ":p@ss/w:rd+%25@", "/3"));
    cache.put("k", "v");

    assertThat(redis.cli("--no-auth-warning", "-a", "p@ss/w:rd+%", "INFO")).contains("db3:keys");
    assertThatThrownBy(() -> cache(at(redis, "", ""))).hasMessageContaining("needs a password");
    Throwable refusal = catchThrowable(() -> cache(at(redis, ":hunter2@", "")));
    assertThat(refusal).isInstanceOf(CacheException.class).hasMessageContaining("password");
    StringWriter trace = new StringWriter();
    refusal.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).doesNotContain("hunter2");
  }

  @Test
  void aCacheRecoversWhenItsPasswordIsValidAgain() throws Exception {
    RedisServer redis = closing(RedisServer.start("user app on >right ~* &* +@all"));
    LockingCache<String, String> cache = cache(at(redis, "app:right@", ""));
    cache.put("k", "v");

    redis.cli("ACL", "SETUSER", "app", "resetpass", ">other");
    redis.cli("CLIENT", "KILL", "USER", "app");
    assertThatThrownBy(() -> cache.get("k")).hasMessageContaining("user name or password");
    redis.cli("ACL", "SETUSER", "app", ">right");

    eventually("the cache has recovered", () -> cache.get("k").equals("v"));
  }

  @Test
  void theDocumentedRightsAreEnough() throws Exception {
    String rule = "user app on >pw ~shop:* &shop:wake " + RIGHTS + " +info +publish +subscribe";
    assertThat(Files.readString(Path.of("../docs/redis.md"))).contains(RIGHTS);
    RedisServer redis = closing(RedisServer.start(rule));

    useEverything(with(at(redis, "app:pw@", ""), "namespace", "shop"));

    assertThat(redis.cli("ACL", "LOG")).isEmpty();
  }

  @Test
  void aUserWithoutChannelsPollsAndOneWithoutInfoMustOptInToLocks() throws Exception {
    RedisServer redis = closing(RedisServer.start("user app on >pw ~* " + RIGHTS));
    Properties properties = at(redis, "app:pw@", "");

    assertThatThrownBy(() -> cache(properties).getAndLock("k"))
        .hasMessageContainingAll("INFO", "lock-on-evicting-server");
    useEverything(with(properties, "lock-on-evicting-server", "true"));
  }

  @Test
  void tlsChecksTheCertificateAndItsNameWithTheJvmsContext() throws Exception {
    Certificate certificate = Certificate.of("ip:127.0.0.1");
    int port = RedisServer.freePort();
    int clusterPort = RedisServer.freePort();
    closing(RedisServer.start(certificate.serverSettings(port)));
    String busPort = "cluster-port " + RedisServer.freePort();
    RedisServer node =
        closing(
            RedisServer.start(
                certificate.serverSettings(
                    clusterPort, "cluster-enabled yes", "tls-cluster yes", busPort)));
    node.cli("CLUSTER", "ADDSLOTSRANGE", 0, 16383);
    assertThatThrownBy(() -> cache(RedisServer.properties("rediss://127.0.0.1:" + port)))
        .hasMessageContaining("certificate is not trusted");

    SSLContext before = SSLContext.getDefault();
    closing(() -> SSLContext.setDefault(before));
    SSLContext.setDefault(certificate.context(/* asClient= */ false));

    useEverything(RedisServer.properties("rediss://127.0.0.1:" + port));
    assertThatThrownBy(() -> cache(RedisServer.properties("rediss://localhost:" + port)))
        .hasMessageContaining("certificate is not valid for localhost");
    eventually("the cluster is up", () -> node.cli("CLUSTER", "INFO").contains("state:ok"));
    useEverything(RedisServer.properties("rediss-cluster://127.0.0.1:" + clusterPort));
  }

  private void useEverything(Properties properties) throws Exception {
    LockingCache<String, Long> cache = cache(properties);
    var heard = new Heard<>(this.<Long>cache(properties));
    var feed = cache.changes(FeedStart.now());
    inParallel(
        3,
        () -> {
          incrementUnderLock(cache, "locked");
          incrementByInvoke(cache, "invoked");
          return null;
        });
    cache.withTimeToLive(Duration.ofMillis(1)).put("brief", 0L);
    take(feed, 8);
    eventually("the other manager has heard all", () -> heard.changes.size() == 8);
    assertThat(cache).map(entry -> entry.getValue()).containsExactly(3L, 3L);
    cache.getCacheManager().destroyCache("c");
  }

  private static Properties at(RedisServer redis, String login, String path) {
    return RedisServer.properties(redis.address().replace("//", "//" + login) + path);
  }
}
