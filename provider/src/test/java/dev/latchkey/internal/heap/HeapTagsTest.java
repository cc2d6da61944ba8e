package dev.latchkey.internal.heap;

import static dev.latchkey.support.Fixtures.assertCollected;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.Tagger;
import dev.latchkey.locking.LoadTicket;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.MovedClock;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What tags cost on the heap, and what they leave. */
public class HeapTagsTest {
  private static final Duration DAY = Duration.ofDays(1);

  private final MovedClock clock = new MovedClock();
  @AutoClose private final CacheManager manager = Fixtures.manager();

  public static final class ByValue implements Tagger<Object, Object> {
    private static final long serialVersionUID = 1;

    @Override
    public Collection<String> tagsOf(Object key, Object value) {
      return List.of("value:" + value);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"remove", "expire", "evict", "retag", "clear"})
  void aTagGoesWithItsLastEntry(String ending) {
    var cache = cache(settings -> settings.setMaximumSize(1));
    String tag = "tag of " + ending;
    var reference = new WeakReference<>(tag);
    cache.withTimeToLive(DAY).withTags(tag).put(0, "v");

    switch (ending) {
      case "remove" -> cache.remove(0);
      case "expire" -> clock.advance(DAY);
      case "evict" -> IntStream.range(1, 100).forEach(key -> cache.put(key, "v"));
      case "retag" -> cache.withTags("another").put(0, "v");
      default -> cache.clear();
    }
    tag = null;

    assertCollected("the tag", reference);
  }

  @Test
  void tagsCountAgainstTheMemoryLimitUntilTheyGo() {
    var cache = cache(settings -> settings.setMaximumMemory(1 << 20));
    cache.put(0, "v");
    long plain = Fixtures.figures(cache).getEstimatedMemory();
    cache.withTags("x".repeat(1000)).put(0, "v");
    assertThat(Fixtures.figures(cache).getEstimatedMemory()).isGreaterThan(plain + 1000);
    cache.withTags().put(0, "v");
    assertThat(Fixtures.figures(cache).getEstimatedMemory()).isEqualTo(plain);

    IntStream.range(0, 5000).forEach(key -> cache.withTags(key + "x".repeat(1000)).put(key, "v"));

    assertThat(cache.estimatedSize()).isBetween(600L, 1000L);
    cache.removeAll();
    assertThat(Fixtures.figures(cache).getEstimatedMemory()).isZero();
  }

  @Test
  void theIndexSurvivesSplitsAndChangesOnManyThreads() {
    var cache = cache(settings -> settings.setMaximumSize(100_000));
    cache.withTimeToLive(DAY).put(-1, "v");

    Fixtures.inParallel(
        4,
        thread ->
            IntStream.range(0, 10_000)
                .forEach(
                    key ->
                        cache.withTags("all", "rest:" + key % 100, "by:" + thread).put(key, "v")));

    assertThat(
            IntStream.range(0, 4)
                .map(thread -> cache.getByAnyTag(Set.of("by:" + thread)).size())
                .sum())
        .isEqualTo(10_000);
    assertThat(cache.getByAllTags(Set.of("all", "rest:7"))).hasSize(100);
    assertThat(cache.removeByTag("rest:7")).isEqualTo(100);
    assertThat(cache.removeByTag("all")).isEqualTo(9_900);
    assertThat(cache).hasSize(1);
  }

  @Test
  void aForgottenStampStillRefusesALoadButNoWriteThatMustBeKept() {
    var cache = cache(settings -> settings.setEvictable(false));
    LoadTicket<String> older = cache.withTags("a").beginLoad(1);
    LoadTicket<String> untagged = cache.beginLoad(2);

    cache
        .withTags("b")
        .invoke(
            3,
            (entry, arguments) -> {
              cache.removeByTag("a");
              IntStream.range(0, 10_000).forEach(i -> cache.removeByTag("t" + i));
              entry.setValue("kept");
              return null;
            });

    assertThat(older.complete("old")).isFalse();
    assertThat(untagged.complete("v")).isTrue();
    assertThat(cache.get(3)).isEqualTo("kept");
  }

  @Test
  void aPropertyNamesTheTagger() {
    var properties = new Properties();
    properties.setProperty("latchkey.cache.c.tagger", ByValue.class.getName());
    try (var configured = new LatchkeyCachingProvider().getCacheManager(null, null, properties)) {
      LockingCache<Integer, String> cache = LockingCache.of(configured.getCache("c"));

      cache.put(1, "v");

      assertThat(cache.getTags(1)).containsExactly("value:v");
    }
  }

  private LockingCache<Integer, String> cache(
      UnaryOperator<LatchkeyConfiguration<Integer, String>> change) {
    var settings = new LatchkeyConfiguration<Integer, String>().setClock(clock);
    return LockingCache.of(manager.createCache("cache", change.apply(settings)));
  }
}
