package dev.latchkey.benchmarks.contenders;

import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.BY_VALUE;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.CUSTOM_EXPIRY;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.EXPIRE_AFTER_ACCESS;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.EXPIRE_AFTER_WRITE;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.JCACHE_DEFAULTS;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.MEMORY_BUDGET;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.READ_THROUGH;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.STRICT_BOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import javax.cache.Cache;
import javax.cache.Caching;
import javax.cache.spi.CachingProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.FieldSource;

/** The comparison is fair only if every contender does the work that its spec asks for. */
@ParameterizedClass
@FieldSource("dev.latchkey.benchmarks.contenders.Contender#PROVIDERS")
class ContenderTest {
  private final Contender contender;

  ContenderTest(Contender contender) {
    this.contender = contender;
  }

  @AfterEach
  void closeManagers() {
    Caching.getCachingProviders().forEach(CachingProvider::close);
  }

  @Test
  void copiesByValueAndByDefault() {
    for (CacheSpec.Option copying : List.of(BY_VALUE, JCACHE_DEFAULTS)) {
      Cache<Long, Order> cache = open(CacheSpec.of(10, copying));

      assertThatNoException().isThrownBy(() -> Order.requireCopying(cache));
    }
  }

  @Test
  void failsTheProofOfCopyingByReference() {
    Cache<Long, Order> cache = open(CacheSpec.of(10));

    assertThatIllegalStateException()
        .isThrownBy(() -> Order.requireCopying(cache))
        .withMessageContaining("does not copy");
  }

  @Test
  void holdsNoMoreThanAStrictBound() {
    Cache<Long, Order> cache = open(CacheSpec.of(100, STRICT_BOUND));
    Long[] keys = SeededKeys.first(1000);
    for (Long key : keys) {
      cache.put(key, new Order(key));
    }

    assertThat(Arrays.stream(keys).filter(cache::containsKey).count()).isBetween(95L, 100L);
  }

  @Test
  void holdsAboutAsManyUnderAMemoryBudget() {
    var spec = CacheSpec.of(16_384, MEMORY_BUDGET, STRICT_BOUND);
    Cache<Long, Long> cache = contender.open(spec, Long.class, Long.class);
    Long[] keys = SeededKeys.first(40_000);
    for (Long key : keys) {
      cache.put(key, key);
    }

    assertThat(Arrays.stream(keys).filter(cache::containsKey).count()).isBetween(14_000L, 19_000L);
  }

  @Test
  void readsThrough() {
    Cache<Long, Long> cache =
        contender.open(CacheSpec.of(10, READ_THROUGH), Long.class, Long.class);

    assertThat(cache.get(7L)).isEqualTo(7L);
    assertThat(cache.containsKey(7L)).isTrue();
  }

  @Test
  @Timeout(60)
  void expiresEntries() throws InterruptedException {
    for (CacheSpec.Option expiry :
        List.of(EXPIRE_AFTER_WRITE, EXPIRE_AFTER_ACCESS, CUSTOM_EXPIRY)) {
      Cache<Long, Order> cache = open(CacheSpec.of(10, expiry).withLifetime(Duration.ofMillis(5)));
      cache.put(1L, new Order(1));
      do {
        Thread.sleep(20);
      } while (cache.containsKey(1L));

      assertThat(cache.get(1L)).isNull();
    }
  }

  private Cache<Long, Order> open(CacheSpec spec) {
    closeManagers();
    return contender.open(spec, Long.class, Order.class);
  }
}
