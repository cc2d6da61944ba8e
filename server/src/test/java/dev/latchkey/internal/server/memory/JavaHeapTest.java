package dev.latchkey.internal.server.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JavaHeapTest {
  private static final long MEGABYTE = 1 << 20;

  @Test
  void aPlannedHeapHoldsItsItemsInRegionsThatG1Accepts() {
    for (long memory = MEGABYTE; memory < 1L << 40; memory += memory / 3) {
      for (long largest = 1024; largest <= Math.min(memory / 2, 1 << 30); largest += largest / 2) {
        JavaHeap heap = JavaHeap.holding(memory, largest);

        assertThat(heap.itemMemory(largest)).isGreaterThan(memory);
        assertThat(heap.regionBytes() / MEGABYTE).isIn(1L, 2L, 4L, 8L, 16L, 32L);
        assertThat(heap.bytes() / heap.regionBytes()).isGreaterThanOrEqualTo(16);
      }
    }
  }

  @Test
  void withTheUsualLargestValueTheHeapLeavesRoomForTheRestOfTheJvm() {
    for (long memory = 2 * MEGABYTE; memory < 1L << 40; memory += memory / 3) {
      assertThat(JavaHeap.holding(memory, MEGABYTE).bytes())
          .isLessThan(memory * 7 / 4 + 64 * MEGABYTE);
    }
  }

  @Test
  void valuesThatCanTakeTwiceTheirSizeGetLessThanHalfOfTheHeap() {
    assertThat(new JavaHeap(100 * MEGABYTE, MEGABYTE).itemMemory(MEGABYTE))
        .isEqualTo(40 * MEGABYTE);
  }
}
