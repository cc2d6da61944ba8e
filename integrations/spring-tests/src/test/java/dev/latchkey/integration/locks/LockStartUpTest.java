package dev.latchkey.integration.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.HeldLock;
import dev.latchkey.integration.Apps;
import dev.latchkey.integration.LockLibrariesFilter;
import dev.latchkey.integration.TestStore;
import dev.latchkey.locking.CacheLock;
import dev.latchkey.spring.CacheEvictTags;
import dev.latchkey.spring.LatchkeyCacheManager;
import jakarta.annotation.PostConstruct;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import net.javacrumbs.shedlock.core.LockProvider;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.integration.support.locks.DefaultLockRegistry;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** What the starter refuses, warns of and leaves to the application. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "rawtypes"})
class LockStartUpTest {
  @LockingApplication
  static class Application {}

  @Lazy
  static class Broken {
    @CacheLock(cacheName = "c")
    private void hidden() {}

    @CacheLock(cacheName = "c", key = "'order-' + #idd")
    void misspelt(long id) {}

    @CacheLock(cacheName = "c", key = "nightly")
    void unquoted() {}

    @CacheLock(cacheName = "c", key = "#id +")
    void unfinished(long id) {}

    @CacheLock(cacheName = "c", lease = "${missing}")
    void unset() {}

    @CacheLock(cacheName = "c")
    @CacheEvict("c")
    void evicting(long id) {}

    @CacheLock(cacheName = "c")
    @PostConstruct
    void migrate() {}
  }

  static class Job {
    @CacheLock(cacheName = "jobs")
    void run() {}
  }

  /** Has a proxy even where nothing would add the lock to it. */
  @EnableAsync
  static class AsyncJob {
    @Async
    @CacheLock(cacheName = "jobs")
    void run() {}
  }

  @Lazy
  static class LateUser {
    LateUser(ObjectProvider<LockRegistry> registry) {}
  }

  static class Writer {
    @CacheEvictTags("'all'")
    void save() {}
  }

  interface Keyed<K> {
    Object lockedKey(K key);
  }

  interface OfStrings extends Keyed<String> {}

  static class ByInterface implements OfStrings {
    @Override
    @CacheLock(cacheName = "jobs", key = "#name")
    public Object lockedKey(String name) {
      return HeldLock.current().key();
    }
  }

  interface Repository {
    @CacheLock(cacheName = "jobs")
    Object lockedKey(long id);
  }

  /** Makes a bean as Spring Data does: a proxy whose target knows nothing of the interface. */
  static class Repositories {
    @Bean
    Repository repository() {
      var factory = new ProxyFactory(new Object());
      factory.addInterface(Repository.class);
      factory.addAdvice((MethodInterceptor) call -> HeldLock.current().key());
      return (Repository) factory.getProxy();
    }
  }

  static class OwnLocks {
    @Bean
    LockProvider own() {
      return job -> Optional.empty();
    }

    @Bean
    DefaultLockRegistry ownRegistry() {
      return new DefaultLockRegistry();
    }
  }

  static class MovedTime implements InstantSource {
    volatile Instant now = Instant.now();

    @Override
    public Instant instant() {
      return now;
    }
  }

  @Test
  void everyMistakeIsNamedWithItsMethodEvenInALazyBean() {
    assertThatThrownBy(() -> start(Broken.class))
        .hasMessageContainingAll(
            "Broken.hidden(): Spring cannot intercept a private method",
            "Broken.misspelt(long): its key has #idd",
            "Broken.unquoted(): its key nightly is neither",
            "Broken.unfinished(long): its key is no expression",
            "Broken.unset(): @CacheLock cannot have lease = \"${missing}\"",
            "Broken.migrate(): a @PostConstruct method is not intercepted",
            "Broken.evicting(long): its lock would refuse");
  }

  @Test
  void aMethodThatWouldRunUnlockedFailsTheStart() {
    assertThatThrownBy(() -> start(Job.class, "spring.cache.type=none"))
        .hasMessageContainingAll("Job.run()", "LatchkeyCacheManager");
    assertThatThrownBy(() -> start(Job.class, "spring.aop.auto=false"))
        .hasMessageContainingAll("Job.run()", "no proxy");
    assertThatThrownBy(() -> start(AsyncJob.class, "spring.aop.auto=false"))
        .hasMessageContainingAll("AsyncJob.run()", "no proxy");
    assertThatThrownBy(() -> start(Repositories.class, "spring.aop.auto=false"))
        .hasMessageContainingAll("Repository.lockedKey(long)", "no proxy");
  }

  /** As Spring's test support puts a mock in the place of a bean. */
  @Test
  void aStandInForALockedBeanNeedsNoProxy() {
    var standIn = new Job();
    ApplicationContextInitializer<GenericApplicationContext> override =
        starting -> {
          starting.registerBean("job", Job.class);
          starting.getBeanFactory().registerSingleton("job", standIn);
        };
    try (var context = Apps.run(Apps.builder(Application.class).initializers(override))) {
      assertThat(context.getBean(Job.class)).isSameAs(standIn);
    }
  }

  @Test
  void aMethodIsLockedThroughItsInterfacesProxy() {
    try (var context = start(ByInterface.class, "spring.aop.proxy-target-class=false")) {
      Keyed<String> proxy = context.getBean(OfStrings.class);
      assertThat(AopUtils.isJdkDynamicProxy(proxy)).isTrue();
      assertThat(proxy.lockedKey("k")).isEqualTo("k");
    }
  }

  @Test
  void aMethodIsLockedInABeanThatIsAProxyItself() {
    try (var context = start(Repositories.class)) {
      assertThat(context.getBean(Repository.class).lockedKey(7)).isEqualTo(7L);
    }
  }

  @Test
  void onlyLocksOnTheHeapAreWarnedOf() {
    try (var log = new LoggedWarnings();
        var context =
            Apps.run(
                Apps.builder(Application.class, Job.class).initializers(starting -> log.attach()),
                LockLibrariesFilter.WANTED + "=true")) {
      assertThat(log.messages()).hasSize(TestStore.isHeap() ? 2 : 0);
      context.getBean(LockRegistry.class);
      assertThat(log.messages())
          .hasSize(TestStore.isHeap() ? 3 : 0)
          .allMatch(message -> message.contains("only this JVM"));
    }
  }

  @Test
  void theWarningsComeAtTheStartAlsoIfTheUsersAreLazy() {
    try (var log = new LoggedWarnings();
        var unused =
            Apps.run(
                Apps.builder(Application.class, LateUser.class)
                    .initializers(starting -> log.attach()),
                LockLibrariesFilter.WANTED + "=true",
                "spring.main.lazy-initialization=true")) {
      assertThat(log.messages()).hasSize(TestStore.isHeap() ? 2 : 0);
    }
  }

  @Test
  void anEvictionThatNothingInterceptsIsWarnedOf() {
    try (var log = new LoggedWarnings();
        var unused =
            Apps.run(
                Apps.builder(Application.class, Writer.class)
                    .initializers(starting -> log.attach()))) {
      assertThat(log.messages()).singleElement().asString().contains("save()", "@EnableCaching");
    }
  }

  @Test
  void theApplicationsOwnProviderAndRegistryStay() {
    try (var context = start(OwnLocks.class, LockLibrariesFilter.WANTED + "=true")) {
      assertThat(context.getBeanNamesForType(LockProvider.class)).containsExactly("own");
      assertThat(context.getBeanNamesForType(LockRegistry.class)).containsExactly("ownRegistry");
    }
  }

  @Test
  void aClockBeanMovesLeasesOnlyOnRequest() {
    assertThat(lapsesWithTheBean("latchkey.clock=bean")).isTrue();
    assertThat(lapsesWithTheBean("latchkey.clock=none")).isFalse();
    assertThatThrownBy(() -> start(Job.class, "latchkey.clock=bean"))
        .rootCause()
        .hasMessageContainingAll("latchkey.clock", "InstantSource bean");
  }

  private static boolean lapsesWithTheBean(String setting) {
    try (var context = start(MovedTime.class, "latchkey.store=heap", setting)) {
      var cache =
          context
              .getBean(LatchkeyCacheManager.class)
              .getLockingCache("c", String.class, String.class);
      cache.tryLock("k", Duration.ofHours(1));
      context.getBean(MovedTime.class).now = Instant.now().plus(Duration.ofHours(2));
      return cache.tryLock("k", Duration.ofHours(1)) != null;
    }
  }

  private static ConfigurableApplicationContext start(Class<?> bean, String... settings) {
    return Apps.run(Apps.builder(Application.class, bean), settings);
  }
}
