package dev.latchkey.integration.locks;

import static dev.latchkey.integration.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import dev.latchkey.integration.Apps;
import dev.latchkey.integration.Threads;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.spring.LatchkeyCacheManager;
import java.security.Principal;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.cache.Cache.Entry;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.integration.CacheWriter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.jmx.JmxEndpointsSupplier;
import org.springframework.boot.actuate.endpoint.jmx.JmxOperation;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** The endpoint's operations as Actuator has found and filtered them. */
class EndpointTest {
  private static final Duration HOUR = Duration.ofHours(1);

  static class Sanitizers {
    @Bean
    SanitizingFunction hideSessions() {
      return SanitizingFunction.sanitizeValue().ifKeyEquals("sessions");
    }
  }

  record User(String getName, String role) implements SecurityContext, Principal {
    @Override
    public Principal getPrincipal() {
      return this;
    }

    @Override
    public boolean isUserInRole(String wanted) {
      return role.equals(wanted);
    }
  }

  record StuckWriter(CompletableFuture<Boolean> writing, CompletableFuture<Boolean> written)
      implements CacheWriter<String, String> {
    @Override
    public void write(Entry<? extends String, ? extends String> entry) {
      writing.complete(true);
      await(written);
    }

    @Override
    public void writeAll(Collection<Entry<? extends String, ? extends String>> entries) {}

    @Override
    public void delete(Object key) {}

    @Override
    public void deleteAll(Collection<?> keys) {}
  }

  private ConfigurableApplicationContext context;

  @AfterEach
  void stop() {
    context.close();
  }

  @Test
  void byDefaultItShowsNoKeyAndBreaksNoLock() {
    start("latchkey.cache.accounts.expire-after-write=10m", "latchkey.instance-name=shop-1");
    LockingCache<String, String> accounts = cache("accounts");
    accounts.put("alice", "secret");
    long token = accounts.tryLock("alice", HOUR).handle().fencingToken();

    Map<?, ?> all = call("caches", SecurityContext.NONE, Map.of());
    Map<?, ?> one = call("cache", SecurityContext.NONE, Map.of("name", "accounts"));

    assertThat(all.get("caches")).asInstanceOf(MAP).containsOnlyKeys("accounts");
    assertThat(one.get("settings"))
        .asInstanceOf(MAP)
        .containsEntry("expire-after-write", "PT10M")
        .containsEntry("maximum-size", "none")
        .containsEntry("locked-writes", "refuse")
        .containsEntry("value-codec", "none")
        .containsEntry("statistics", true);
    assertThat(one.get("figures"))
        .asInstanceOf(MAP)
        .containsEntry("locksHeld", 1L)
        .containsEntry("cachePuts", 1L);
    Map<?, ?> lock = firstLock("accounts", SecurityContext.NONE);
    assertThat(lock.get("token")).isEqualTo(Long.toString(token));
    assertThat(lock.get("owner")).asString().contains("shop-1", Thread.currentThread().getName());
    assertThat(Duration.parse((String) lock.get("age"))).isLessThan(Duration.ofMinutes(1));
    assertThat(Duration.parse((String) lock.get("remainingLease")))
        .isBetween(Duration.ofMinutes(59), HOUR);
    assertThat(all.toString() + one).doesNotContain("alice", "secret");
    assertThat(operations()).containsOnlyKeys("caches", "cache");
    assertThat(call("cache", SecurityContext.NONE, Map.of("name", "unknown"))).isNull();
    assertThat(
            call("cache", SecurityContext.NONE, Map.of("name", "accounts", "max", "0"))
                .get("locks"))
        .isEqualTo(List.of());
  }

  @Test
  void onRequestItShowsKeysToOperatorsAndBreaksOneLock() {
    start(
        "management.endpoint.latchkey.access=unrestricted",
        "management.endpoint.latchkey.show-keys=when-authorized",
        "management.endpoint.latchkey.roles=ops",
        "latchkey.cache.slow.busy-timeout=50ms");
    var operator = new User("olga", "ops");
    long token = cache("accounts").tryLock("alice", HOUR).handle().fencingToken();
    cache("sessions").tryLock("cookie", HOUR);

    assertThat(firstLock("accounts", operator).get("key")).isEqualTo("alice");
    assertThat(firstLock("accounts", new User("gus", "guest")).get("key")).isEqualTo("******");
    assertThat(firstLock("sessions", operator).get("key")).isEqualTo("******");

    cache("accounts").tryLock("bob", HOUR);
    try (var log = new LoggedWarnings().attach()) {
      assertThat(
              call("breakLock", operator, Map.of("name", "accounts", "token", "1")).get("broken"))
          .isEqualTo(false);
      assertThat(
              call(
                      "breakLock",
                      operator,
                      Map.of("name", "accounts", "token", "" + token, "owner", "another"))
                  .get("broken"))
          .isEqualTo(false);
      assertThat(
              call("breakLock", operator, Map.of("name", "accounts", "token", "" + token))
                  .get("broken"))
          .isEqualTo(true);
      assertThat(log.messages())
          .singleElement()
          .asString()
          .contains("olga", "accounts", "" + token)
          .doesNotContain("alice");
    }
    assertThat(cache("accounts").locks(9)).extracting(LockInfo::key).containsExactly("bob");
    aFailureToBreakNamesNoKey(operator);
  }

  /** A lock cannot be broken while its holder's write is with the cache's writer. */
  private void aFailureToBreakNamesNoKey(User operator) {
    var writing = new CompletableFuture<Boolean>();
    var written = new CompletableFuture<Boolean>();
    var configuration =
        new MutableConfiguration<String, String>()
            .setWriteThrough(true)
            .setCacheWriterFactory(() -> new StuckWriter(writing, written));
    var slow =
        LockingCache.of(context.getBean(CacheManager.class).createCache("slow", configuration));
    LockHandle handle = slow.tryLock("carol", HOUR).handle();
    var write = Threads.start(() -> slow.putAndUnlock("carol", "v", handle));
    await(writing);
    try {
      Map<String, Object> arguments = Map.of("name", "slow", "token", "" + handle.fencingToken());
      Throwable failure = catchThrowable(() -> call("breakLock", operator, arguments));
      assertThat(failure).hasMessageContaining("'slow'").hasNoCause();
      assertThat(failure.getMessage()).doesNotContain("carol");
    } finally {
      written.complete(true);
    }
    await(write);
  }

  private void start(String... settings) {
    Stream<String> exposed =
        Stream.of("spring.jmx.enabled=true", "management.endpoints.jmx.exposure.include=latchkey");
    context =
        Apps.withStarter(
            Sanitizers.class, Stream.concat(exposed, Stream.of(settings)).toArray(String[]::new));
  }

  private LockingCache<String, String> cache(String name) {
    return context
        .getBean(LatchkeyCacheManager.class)
        .getLockingCache(name, String.class, String.class);
  }

  private Map<?, ?> firstLock(String cache, SecurityContext user) {
    return (Map<?, ?>) ((List<?>) call("cache", user, Map.of("name", cache)).get("locks")).get(0);
  }

  private Map<?, ?> call(String operation, SecurityContext user, Map<String, Object> arguments) {
    return (Map<?, ?>) operations().get(operation).invoke(new InvocationContext(user, arguments));
  }

  private Map<String, JmxOperation> operations() {
    return context.getBean(JmxEndpointsSupplier.class).getEndpoints().stream()
        .flatMap(endpoint -> endpoint.getOperations().stream())
        .collect(Collectors.toMap(JmxOperation::getName, operation -> operation));
  }
}
