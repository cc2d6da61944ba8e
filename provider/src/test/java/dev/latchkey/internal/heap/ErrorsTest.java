package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.support.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each runs in a JVM of its own, interpreted or compiled, since errors strike elsewhere in each.
 */
class ErrorsTest {
  @ParameterizedTest
  @ValueSource(strings = {"-Xint", "-Xmixed"})
  void aStackThatOverflowsAtAnyCallLeavesTheCacheInOrder(String mode) throws Exception {
    assertThat(ChildJvm.run(List.of(mode, "-Xmx64m"), Exhaustion.class, "stack"))
        .contains("in order");
  }

  @Test
  void aHeapThatRunsOutAtAnyAllocationLeavesTheCacheInOrder() throws Exception {
    assertThat(ChildJvm.run(List.of("-XX:+UseSerialGC", "-Xmx12m"), Exhaustion.class, "heap"))
        .contains("in order");
  }
}
