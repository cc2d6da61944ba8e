package dev.latchkey.example.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

/** Also shows that the starter needs none of Micrometer, Reactor and Hibernate. */
class ShopApplicationTest {
  @Test
  void loadsOnceAndSellsOnlyWhatIsInStock() {
    PrintStream console = System.out;
    var output = new ByteArrayOutputStream();
    System.setOut(new PrintStream(output, true, UTF_8));
    try {
      ShopApplication.main(new String[0]);
    } finally {
      System.setOut(console);
    }
    assertThat(output.toString(UTF_8).lines())
        .containsExactly("Loading tea", "Sold 10 to 16 customers");
  }
}
