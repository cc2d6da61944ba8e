package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class NodeTest {
  @Test
  void keysWithOneHashCodeAreToldApartWhateverTheirClass() {
    List<Object> keys = List.of(5L, 5, (short) 5, "\5", 5L << 32, 1L << 32 | 4, -6L);
    for (Object first : keys) {
      for (Object second : keys) {
        assertThat(second.hashCode()).isEqualTo(5);
        assertThat(new Node<>(first, 5, 0).hasKey(second)).isEqualTo(first == second);
      }
    }
  }

  @Test
  void aWeightIsKeptWithinHalfAPercentAndSmallOnesExactly() {
    var node = new Node<>("key", 0, 0);
    for (long weight = 0; weight <= Integer.MAX_VALUE; weight += 1 + weight / 600) {
      node.packedWeight = Node.packWeight((int) weight);
      assertThat((long) node.valueWeight())
          .isBetween(weight - weight / (1 << 23), weight <= 512 ? weight : weight + weight / 256);
    }
  }
}
