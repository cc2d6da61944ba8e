package dev.latchkey.internal.heap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Codec;
import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoreEncodedTest {
  private static final List<String> WORDS = List.of("a", "b", "c", "d");

  @AutoClose private final CacheManager manager = Fixtures.manager();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyWayOfReadingDecodes(boolean byValue) throws InterruptedException {
    var cache = cache("words", encoded().setStoreByValue(byValue));
    try (var feed = cache.changes(FeedStart.now())) {
      cache.put(1, WORDS);
      cache.get(1).clear();

      assertThat(cache.get(1)).isEqualTo(WORDS);
      assertThat(cache.getVersioned(1).value()).isEqualTo(WORDS);
      assertThat(cache.iterator().next().getValue()).isEqualTo(WORDS);
      assertThat(cache.<Integer>invoke(1, (entry, unused) -> entry.getValue().size())).isEqualTo(4);
      assertThat(cache.replace(1, WORDS, List.of("e"))).isTrue();
      assertThat(cache.getAndPut(1, WORDS)).containsExactly("e");
      assertThat(cache.getAndLock(1, Duration.ofMinutes(1)).value()).isEqualTo(WORDS);
      assertThat(feed.poll(9, Duration.ZERO))
          .extracting(Change::value)
          .containsExactly(WORDS, List.of("e"), WORDS);
    }
  }

  @Test
  void aValueWeighsOneArrayAndOnlyWhenAskedFor() {
    long array = 24;
    long key = 16;

    assertThat(weightOfWords(cache("encoded", encoded())))
        .isEqualTo(Occupancy.BYTES_PER_ENTRY + key + array);
    assertThat(weightOfWords(cache("objects", encoded().setStoreEncoded(false))))
        .isGreaterThan(Occupancy.BYTES_PER_ENTRY + key + 4 * array);
  }

  @Test
  void thePropertySwitchesItOnForOneCache() {
    try (CacheManager configured = Fixtures.manager("cache.encoded.store-encoded=true")) {
      var settings =
          new LatchkeyConfiguration<Integer, List<String>>().setValueCodecFactory(WordsCodec::new);
      long byProperty = weightOfWords(LockingCache.of(configured.createCache("encoded", settings)));
      long without = weightOfWords(LockingCache.of(configured.createCache("other", settings)));

      assertThat(byProperty)
          .isEqualTo(weightOfWords(cache("encoded", encoded())))
          .isLessThan(without);
    }
  }

  @Test
  void theMemoryOfACacheWithoutALimitIsASumAndNoSample() {
    var cache = cache("words", encoded().setEvictable(false));
    for (int i = 0; i < 5000; i++) {
      cache.put(i, WORDS);
    }
    long before = cache.unwrap(LatchkeyCacheMXBean.class).getEstimatedMemory();

    cache.put(0, List.of("a".repeat(100_008)));

    assertThat(cache.unwrap(LatchkeyCacheMXBean.class).getEstimatedMemory())
        .isBetween(before + 100_000, before + 100_400);
  }

  @Test
  void aValueThatCannotBeEncodedChangesNothing() {
    var cache = cache("words", encoded());
    cache.put(1, WORDS);

    assertThatThrownBy(() -> cache.put(1, List.of()))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("'words'", "value-codec could not encode")
        .hasRootCauseMessage("no words");
    assertThat(cache.get(1)).isEqualTo(WORDS);
  }

  private static long weightOfWords(LockingCache<Integer, List<String>> cache) {
    cache.put(1000, WORDS);
    return cache.unwrap(LatchkeyCacheMXBean.class).getEstimatedMemory();
  }

  private static LatchkeyConfiguration<Integer, List<String>> encoded() {
    return new LatchkeyConfiguration<Integer, List<String>>()
        .setValueCodecFactory(WordsCodec::new)
        .setStoreEncoded(true);
  }

  private LockingCache<Integer, List<String>> cache(
      String name, LatchkeyConfiguration<Integer, List<String>> settings) {
    return LockingCache.of(manager.createCache(name, settings));
  }

  private static final class WordsCodec implements Codec<List<String>> {
    @Override
    public byte[] encode(List<String> words) throws IOException {
      if (words.isEmpty()) {
        throw new IOException("no words");
      }
      return String.join(" ", words).getBytes(UTF_8);
    }

    @Override
    public List<String> decode(byte[] bytes) {
      return new ArrayList<>(List.of(new String(bytes, UTF_8).split(" ", -1)));
    }
  }
}
