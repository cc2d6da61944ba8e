package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.support.ChildJvm;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SmallHeapTest {
  private static final List<String> OPTIONS =
      List.of("-Xmx32m", "-XX:+ExitOnOutOfMemoryError", "-XX:TieredStopAtLevel=1");

  @ParameterizedTest(name = "{0} bytes, by value: {1}")
  @CsvSource({"2048, true", "2048, false", "204800, true", "204800, false"})
  void aDefaultCacheFedFiveTimesTheHeapDoesNotRunOutOfMemory(String bytes, String byValue)
      throws Exception {
    assertThat(ChildJvm.run(OPTIONS, Flood.class, bytes, byValue))
        .contains("plain survived", "recorded survived", "heard survived", "managers survived");
  }

  @ParameterizedTest
  @ValueSource(strings = {"G1", "Serial", "Parallel", "Z"})
  void aCacheWhoseEstimatesAreFarTooLowDoesNotEither(String collector) throws Exception {
    var options = List.of("-Xmx128m", "-XX:+ExitOnOutOfMemoryError", "-XX:+Use" + collector + "GC");

    assertThat(ChildJvm.run(options, Underestimates.class)).contains("survived");
  }
}
