package dev.latchkey.server.item;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.internal.server.codec.ItemArrays;
import dev.latchkey.internal.server.codec.ItemCodec;
import dev.latchkey.server.MemcachedServer;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ItemTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theHeapStoreKeepsAnItemsOwnArrayAndCountsIt(boolean byValue) {
    try (var provider = new LatchkeyCachingProvider()) {
      var settings = MemcachedServer.cacheConfiguration().setStoreByValue(byValue);
      var cache = provider.getCacheManager().createCache("items", settings);
      Item item = Item.of("é".repeat(50_000));
      Key key = Key.of("k".repeat(200));

      cache.put(key, item);

      assertThat(ItemArrays.of(cache.get(key))).isSameAs(ItemArrays.of(item));
      assertThat(cache.unwrap(LatchkeyCacheMXBean.class).getEstimatedMemory())
          .isBetween(100_200L, 100_500L);
    }
  }

  @Test
  void anItemWithoutFlagsIsStoredWithoutThemAndAlsoReadWithThem() throws IOException {
    Item item = Item.of("a").withMarks(/* stale= */ false, /* claimed= */ true);

    assertThat(new ItemCodec().encode(item)).containsExactly(6, 'a');
    assertThat(new ItemCodec().decode(new byte[] {2, 0, 0, 0, 0, 'a'}))
        .isEqualTo(item)
        .hasSameHashCodeAs(item);
    for (byte[] other : new byte[][] {{}, {0, 0, 0, 0}, {8, 0, 0, 0, 0}}) {
      assertThatThrownBy(() -> new ItemCodec().decode(other)).isInstanceOf(IOException.class);
    }
  }

  @Test
  void anItemSharesNoArrayWithItsUserAndShowsNoHeader() {
    byte[] given = {1, 2, 3};
    Item item = Item.of(given).withFlags(7);
    given[0] = 9;
    item.bytes()[1] = 9;

    assertThat(item.concat(Item.of(given, 1, 1)).bytes()).containsExactly(1, 2, 3, 2);
    assertThat(item.withFlags(0)).isEqualTo(Item.of(new byte[] {1, 2, 3})).isNotEqualTo(item);
    assertThatThrownBy(() -> item.copyTo(-1, given, 0, 1))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void anItemIsStoredAsAHeaderAndItsBytes() throws IOException {
    Item item =
        Item.of(new byte[] {-84, -19})
            .withFlags(-2)
            .withMarks(/* stale= */ true, /* claimed= */ false);
    byte[] stored = {1, -1, -1, -1, -2, -84, -19};

    assertThat(new ItemCodec().encode(item)).isEqualTo(stored);
    assertThat(new ItemCodec().decode(stored)).isEqualTo(item);
    assertThatThrownBy(() -> new ItemCodec().decode(new byte[] {-84, -19, 0, 5, 0}))
        .isInstanceOf(IOException.class);
  }

  @Test
  void keysOfEverySizeKeepTheirBytesAndTheirOrder() {
    Random random = new Random(17);
    byte[] previous = {0};
    for (int i = 0; i < 20_000; i++) {
      // Each is near the last, and rich in zeros and in bytes that look like a short key's size.
      byte[] bytes = Arrays.copyOf(previous, 1 + random.nextInt(i % 50 == 0 ? Key.MAX_SIZE : 26));
      bytes[random.nextInt(bytes.length)] = (byte) (random.nextInt(19) - 2);
      Key key = Key.of(bytes);

      assertThat(key.bytes()).isEqualTo(bytes);
      assertThat(key).isEqualTo(Key.of(bytes)).hasSameHashCodeAs(Key.of(bytes));
      assertThat(key.equals(Key.of(previous))).isEqualTo(Arrays.equals(bytes, previous));
      assertThat(Integer.signum(key.compareTo(Key.of(previous))))
          .isEqualTo(Integer.signum(Arrays.compareUnsigned(bytes, previous)));
      previous = bytes;
    }
    assertThatThrownBy(() -> Key.of("é".repeat(126))).hasMessageContaining("has 252");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%d", "user:%08d", "a-namespace-of-some-length:%d:profile"})
  void numberedKeysHardlyEverShareAHashCode(String pattern) {
    var codes = IntStream.range(0, 50_000).map(i -> Key.of(pattern.formatted(i)).hashCode());

    assertThat(codes.distinct().count()).isGreaterThan(49_995);
  }
}
