package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ShardTest {
  private static final Columns PLAIN = new Columns(false, false, false, false);

  @Test
  void keysWithOneHashCodeAreToldApartWhateverTheirClass() {
    List<Object> keys = List.of(5L, 5, (short) 5, "\5", 5L << 32, 1L << 32 | 4, -6L);
    for (Object first : keys) {
      for (Object second : keys) {
        assertThat(second.hashCode()).isEqualTo(5);
        Shard<Object, Object> shard = oneGroup();
        add(shard, first);
        assertThat(shard.find(second, KeyBits.of(second)) != Shard.NOWHERE)
            .isEqualTo(first == second);
      }
    }
  }

  @Test
  void aWeightIsKeptWithinHalfAPercentAndSmallOnesExactly() {
    for (long weight = 0; weight <= Integer.MAX_VALUE; weight += 1 + weight / 600) {
      assertThat((long) LatchedRows.unpackWeight(LatchedRows.packWeight((int) weight)))
          .isBetween(weight - weight / (1 << 23), weight <= 512 ? weight : weight + weight / 256);
    }
  }

  @Test
  void aPlaceIsLostWhenItsRowIsUsedAgainEvenByTheSameKey() {
    Shard<Object, Object> shard = oneGroup();
    int row = add(shard, "key");
    long place = shard.find("key", KeyBits.of("key"));
    assertThat(shard.stillHas(place)).isTrue();

    shard.remove(row);

    assertThat(add(shard, "key")).isEqualTo(row);
    assertThat(shard.stillHas(place)).isFalse();
  }

  @Property(tries = 100, seed = "1")
  void findsExactlyItsKeysHoweverFullItsGroupsHaveBeen(@ForAll long seed) {
    var random = new Random(seed);
    var shard = new Shard<>(1 + random.nextInt(4), PLAIN, new CrowdedKeys());
    Map<Object, Integer> model = new HashMap<>();
    for (int step = 0; step < 2000; step++) {
      Object key = random.nextInt(2 * shard.capacity());
      int row = Shard.rowAt(shard.find(key, KeyBits.of(key)));
      assertThat(row).isEqualTo(model.getOrDefault(key, -1));
      if (row >= 0) {
        shard.remove(model.remove(key));
      } else if (model.size() < shard.capacity()) {
        model.put(key, add(shard, key));
      }
    }
  }

  private static Shard<Object, Object> oneGroup() {
    return new Shard<>(1, PLAIN, new CrowdedKeys());
  }

  private static int add(Shard<Object, Object> shard, Object key) {
    int row = shard.add(key, KeyBits.of(key), /* keyWeight= */ 0);
    shard.show(row, key);
    return row;
  }
}
