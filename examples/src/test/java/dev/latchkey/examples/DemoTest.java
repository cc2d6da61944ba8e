package dev.latchkey.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DemoTest {
  private final PrintStream console = System.out;
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @BeforeEach
  void capture() {
    System.setOut(new PrintStream(printed, true, UTF_8));
  }

  @AfterEach
  void restore() {
    System.setOut(console);
  }

  @Test
  void theDemoKeepsTheTotalAndRefusesALateWrite() throws Exception {
    Demo.main(new String[0]);

    assertThat(printed.toString(UTF_8))
        .contains("Total before: 4000, after: 4000")
        .containsPattern("4000 updates: (\\d+) debited, \\1 credited")
        .containsOnlyOnce("replaceIfVersion was refused")
        .contains("The late write was refused");
  }

  @Test
  void theQuickStartPrintsWhatTheReadmeSays() {
    QuickStart.main(new String[0]);

    assertThat(printed.toString(UTF_8).lines()).containsExactly("Hi, Alice", "Hello, bob");
  }
}
