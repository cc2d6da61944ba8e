package dev.latchkey.internal.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UnreplicatedWritesTest {
  private static final int THIRD = (int) (UnreplicatedWrites.MOST_BYTES / 3);

  private final List<String> madeUp = new ArrayList<>();
  private final Map<String, Runnable> allOf =
      Map.of("a", () -> madeUp.add("all of a"), "b", () -> madeUp.add("all of b"));
  private final UnreplicatedWrites writes = new UnreplicatedWrites();

  @Test
  void onlyWritesThatWereNotProvedAreMadeUpForAndOnlyOnce() {
    add(1, 0, "a1", "a");
    add(2, 0, "a2", "a");
    writes.replicatedUpTo(2);
    writes.lost();
    writes.lost();
    assertThat(madeUp).containsExactly("a2");
  }

  @Test
  void beyondTheBoundTheOldestWritesCountAsAllOfTheirKind() {
    add(1, THIRD, "a1", "a");
    add(2, THIRD, "b2", "b");
    add(3, THIRD, "a3", "a");
    writes.lost();
    assertThat(madeUp).containsExactly("all of a", "b2");
  }

  @Test
  void aProofAlsoEndsTheOverflow() {
    add(1, 2 * THIRD, "a1", "a");
    add(2, 2 * THIRD, "a2", "a");
    writes.replicatedUpTo(2);
    writes.lost();
    assertThat(madeUp).containsExactly("a2");
  }

  private void add(long time, int bytes, String name, String kind) {
    writes.add(time, bytes, () -> madeUp.add(name), allOf.get(kind));
  }
}
