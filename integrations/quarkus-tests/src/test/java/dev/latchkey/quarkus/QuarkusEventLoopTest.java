package dev.latchkey.quarkus;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.cdi.ParameterKey;
import dev.latchkey.locking.CacheLock;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import io.quarkus.arc.Arc;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.vertx.VertxContext;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.annotation.CacheResult;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An application with a manager of its own, on Redis. */
class QuarkusEventLoopTest {
  @RegisterExtension static final QuarkusUnitTest application = Applications.next();

  @Singleton
  static class Managers {
    RedisServer redis;

    @Produces
    @ApplicationScoped
    CacheManager manager() {
      // The start opens this for the locked method, before a test can be skipped.
      redis = RedisServer.isInstalled() ? RedisServer.start() : null;
      Properties settings = redis != null ? redis.properties() : new Properties();
      settings.setProperty("latchkey.store-timeout", "30s");
      settings.setProperty("latchkey.allowed-packages", "dev.latchkey.quarkus");
      return new LatchkeyCachingProvider()
          .getCacheManager(null, getClass().getClassLoader(), settings);
    }

    void close(@Disposes CacheManager manager) {
      manager.close();
      if (redis != null) {
        redis.close();
      }
    }
  }

  @RequestScoped
  static class Visitor {
    String name() {
      return "Ann";
    }
  }

  record Greeting(String name, boolean onEventLoop) {}

  @Singleton
  static class Greeter {
    @Inject Visitor visitor;

    @CacheLock(cacheName = "doors", maxWait = "1m")
    Uni<Greeting> greetAlone(int id) {
      return Uni.createFrom().item(new Greeting(visitor.name(), Context.isOnEventLoopThread()));
    }

    @CacheResult(cacheName = "greetings")
    Uni<Greeting> greet(int id) {
      return Uni.createFrom().item(new Greeting(visitor.name(), Context.isOnEventLoopThread()));
    }
  }

  @Inject Vertx vertx;
  @Inject Greeter greeter;
  @Inject Managers managers;
  @Inject CacheManager manager;

  @Test
  void theLoopGoesOnWhileALockIsTakenAndThenRunsTheMethodInItsRequest() throws Exception {
    var result = new CompletableFuture<Greeting>();
    var doneAtReturn = new CompletableFuture<Boolean>();

    try (var unused =
        LockingCache.of(manager.getCache("doors")).tryLock(1, Duration.ofMinutes(1))) {
      VertxContext.getOrCreateDuplicatedContext(vertx)
          .runOnContext(
              nothing -> {
                Arc.container().requestContext().activate();
                greeter
                    .greetAlone(1)
                    .subscribe()
                    .with(result::complete, result::completeExceptionally);
                doneAtReturn.complete(result.isDone());
              });
      assertThat(doneAtReturn.get(30, SECONDS)).isFalse();
    }

    assertThat(result.get(30, SECONDS)).isEqualTo(new Greeting("Ann", true));
  }

  @Test
  void theLoopGoesOnWhileRedisIsSlowAndThenRunsTheMethodInItsRequest() throws Exception {
    RedisServer.assumeInstalled();
    Cache<Object, Object> cache = manager.createCache("greetings", new MutableConfiguration<>());
    var result = new CompletableFuture<Greeting>();
    var doneAtReturn = new CompletableFuture<Boolean>();
    managers.redis.cli("client", "pause", 1000);

    VertxContext.getOrCreateDuplicatedContext(vertx)
        .runOnContext(
            unused -> {
              Arc.container().requestContext().activate();
              greeter.greet(1).subscribe().with(result::complete, result::completeExceptionally);
              doneAtReturn.complete(result.isDone());
            });

    assertThat(doneAtReturn.get(30, SECONDS)).isFalse();
    assertThat(result.get(30, SECONDS)).isEqualTo(new Greeting("Ann", true));
    assertThat(cache.get(ParameterKey.of(1))).isEqualTo(result.get());
  }
}
