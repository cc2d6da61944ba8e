package dev.latchkey.internal.heap.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FrequencyHistoryTest {
  private final FrequencyHistory history = new FrequencyHistory(1);

  @Test
  void givesAFrequencyBackOnce() {
    history.put(inFirstWord(1), 15);

    assertThat(history.take(inFirstWord(2))).isZero();
    assertThat(history.take(inFirstWord(1))).isEqualTo(15);
    assertThat(history.take(inFirstWord(1))).isZero();
  }

  @Test
  void displacesTheOldestOfTheLeastFrequent() {
    int[] frequencies = {9, 2, 2, 7, 1};
    for (int key = 0; key < frequencies.length; key++) {
      history.put(inFirstWord(key), frequencies[key]);
    }

    assertThat(IntStream.range(0, 5).map(key -> history.take(inFirstWord(key))))
        .containsExactly(9, 0, 2, 7, 1);
  }

  @Test
  void halvesFrequenciesAsTimePasses() {
    history.put(inFirstWord(1), 15);
    history.put(inFirstWord(2), 5);
    history.age(100);

    assertThat(history.take(inFirstWord(1))).isEqualTo(7);
    assertThat(history.take(inFirstWord(2))).isEqualTo(2);
  }

  private static long inFirstWord(int key) {
    return (long) key << 4;
  }
}
