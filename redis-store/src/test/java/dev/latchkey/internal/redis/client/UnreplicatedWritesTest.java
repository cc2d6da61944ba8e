package dev.latchkey.internal.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class UnreplicatedWritesTest {
  private static final int THIRD = (int) (UnreplicatedWrites.MOST_BYTES / 3);

  private final List<String> madeUp = new ArrayList<>();
  private final Runnable allOfA = () -> madeUp.add("all of a");
  private final Runnable allOfB = () -> madeUp.add("all of b");
  private final UnreplicatedWrites writes = new UnreplicatedWrites();

  @Test
  void onlyWritesThatWereNotProvedAreMadeUpForAndOnlyOnce() {
    add(1, 0, "a1", allOfA);
    add(2, 0, "a2", allOfA);
    writes.replicatedUpTo(2);
    writes.lost();
    writes.lost();
    assertThat(madeUp).containsExactly("a2");
  }

  @Test
  void beyondTheBoundTheOldestWritesCountAsAllOfTheirKind() {
    add(1, THIRD, "a1", allOfA);
    add(2, THIRD, "b2", allOfB);
    add(3, THIRD, "a3", allOfA);
    writes.lost();
    assertThat(madeUp).containsExactly("all of a", "b2");
  }

  @Test
  void aProofAlsoEndsTheOverflow() {
    add(1, 2 * THIRD, "a1", allOfA);
    add(2, 2 * THIRD, "a2", allOfA);
    writes.replicatedUpTo(2);
    writes.lost();
    assertThat(madeUp).containsExactly("a2");
  }

  private void add(long time, int bytes, String name, Runnable all) {
    writes.add(time, bytes, () -> madeUp.add(name), all);
  }
}
