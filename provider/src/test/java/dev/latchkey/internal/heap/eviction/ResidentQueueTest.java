package dev.latchkey.internal.heap.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class ResidentQueueTest {
  private final Entries rows = new Entries(200_000);
  private final ResidentQueue queue = new ResidentQueue(rows, Residents.WINDOW);

  @Property(tries = 100, seed = "1")
  void keepsTheOrderOfAList(@ForAll long seed) {
    var random = new Random(seed);
    List<Integer> model = new ArrayList<>();
    for (int step = 0; step < 2000; step++) {
      boolean growing = step / 500 % 2 == 0;
      int choice = model.size() < 2 ? 0 : random.nextInt(growing ? 0 : 3, 8);
      int index = random.nextInt(Math.max(1, model.size()));
      int fresh = step;
      if (random.nextInt(1000) == 0) {
        queue.clear();
        model.forEach(queue::add);
      }
      switch (choice) {
        case 0, 1, 2, 3 -> {
          queue.add(fresh);
          model.add(fresh);
        }
        case 4 -> {
          queue.rotate();
          model.add(model.remove(0));
        }
        case 5 -> {
          queue.rotateBeforeNewest();
          model.add(model.size() - 2, model.remove(0));
        }
        default -> queue.remove(model.remove(index));
      }
      assertThat(queue.oldest()).isEqualTo(model.get(0));
    }

    assertThat(drain()).isEqualTo(model);
  }

  @Test
  void findsEntriesInAQueueThatIsLongerThanTheirPositionsCanCount() {
    List<Integer> entries = new ArrayList<>(IntStream.range(0, 200_000).boxed().toList());
    entries.forEach(queue::add);
    for (int i = 0; i < 70_001; i++) {
      queue.rotate();
    }
    Collections.rotate(entries, -70_001);

    entries.stream().filter(entry -> entry % 7 != 0).forEach(queue::remove);

    assertThat(drain()).isEqualTo(entries.stream().filter(entry -> entry % 7 == 0).toList());
  }

  @Test
  void holesBehindAnEntryThatStaysTakeNoLastingRoom() {
    queue.add(0);
    queue.add(1);
    for (int row = 2; row < 10_000; row++) {
      queue.add(row);
      queue.remove(row - 1);
    }

    assertThat(rows.bytesBeside(queue)).isLessThan(150);
    assertThat(drain()).containsExactly(0, 9999);
  }

  @Test
  void aQueueThatHasShrunkGivesItsRoomBackWhenItsTailComesRound() {
    IntStream.range(0, 1000).forEach(queue::add);
    long full = bytesOfCells();
    while (queue.size() > 100) {
      queue.remove(queue.oldest());
    }
    assertThat(bytesOfCells()).isEqualTo(full);

    IntStream.range(0, 1000).forEach(step -> queue.rotate());

    assertThat(bytesOfCells()).isLessThan(full / 3);
  }

  private long bytesOfCells() {
    return rows.bytesBeside(queue);
  }

  private List<Integer> drain() {
    List<Integer> drained = new ArrayList<>();
    while (queue.size() > 0) {
      drained.add(queue.oldest());
      queue.remove(queue.oldest());
    }
    return drained;
  }
}
