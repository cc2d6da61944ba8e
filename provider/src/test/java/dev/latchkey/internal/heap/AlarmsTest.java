package dev.latchkey.internal.heap;

import static dev.latchkey.internal.heap.Alarms.ROWS_PER_SPAN;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class AlarmsTest {
  @Property(tries = 200, seed = "1")
  void exactlyTheSpansWithATimeThatHasComeFallDueOnce(@ForAll long seed) {
    var random = new Random(seed);
    int rows = 1 + random.nextInt(1 << random.nextInt(12));
    var alarms = new Alarms(rows);
    Map<Integer, Long> earliest = new HashMap<>();
    for (long time = 0; time < 200; time++) {
      long now = time;
      for (int count = random.nextInt(4); count > 0; count--) {
        int row = random.nextInt(rows);
        long deadline = now - 2 + random.nextInt(50);
        alarms.set(row, deadline);
        earliest.merge(row - row % ROWS_PER_SPAN, deadline, Math::min);
      }

      List<Integer> due = Stream.generate(() -> alarms.poll(now)).takeWhile(i -> i >= 0).toList();

      assertThat(due)
          .containsExactlyInAnyOrderElementsOf(
              earliest.keySet().stream().filter(first -> earliest.get(first) <= now).toList());
      due.forEach(earliest::remove);
    }
  }
}
