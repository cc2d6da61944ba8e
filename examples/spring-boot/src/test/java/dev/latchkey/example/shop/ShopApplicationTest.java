package dev.latchkey.example.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.redis.testing.RedisServer;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

/** Also shows that the starter needs none of Micrometer, Reactor and Hibernate. */
class ShopApplicationTest {
  private static final String DAY =
      """
      Loading tea
      Sold 10 to 16 customers
      Asking the carrier about Norway
      Asking the carrier about Norway
      WARN: Cache 'rates'.*
      Shipping still costs 490
      The near cache answered %s of 1000
      Loading tea
      Tea now costs 250
      """;

  @Test
  void oneInstanceOnTheHeap() throws InterruptedException {
    assertThat(outputOf()).matches(DAY.formatted("0"));
  }

  @Test
  void twoInstancesOnRedis() throws InterruptedException {
    try (RedisServer redis = RedisServer.start()) {
      assertThat(outputOf("--latchkey.store=" + redis.address()))
          .matches(DAY.formatted("[1-9]\\d*"));
    }
  }

  private static String outputOf(String... arguments) throws InterruptedException {
    PrintStream console = System.out;
    var output = new ByteArrayOutputStream();
    System.setOut(new PrintStream(output, true, UTF_8));
    try {
      ShopApplication.main(arguments);
    } finally {
      System.setOut(console);
    }
    return output.toString(UTF_8).replace(System.lineSeparator(), "\n");
  }
}
