package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Test;

/** A server that has reached its memory limit. */
class FullServerTest extends WithServers {
  private static final int MEMORY = 4 << 20;

  @Test
  void keepsTheLatestWrites() throws IOException {
    Client client = connect(start(builder().memoryLimit(MEMORY)));
    fill(client, "old", 8000, 1000);
    fill(client, "new", 500, 1000);

    assertThat(IntStream.range(0, 500).mapToObj(i -> client.ask("mg new" + i))).containsOnly("HD");
  }

  @Test
  void hasAsMuchRoomAfterATapAsBefore() throws IOException {
    Client client = connect(start(builder().memoryLimit(MEMORY)));
    long before = fill(client, "before", 1000, 10_000);
    client.ask("tap keys");

    assertThat(fill(client, "after", 2000, 10_000)).isGreaterThan(before * 9 / 10);
  }

  @Test
  void withoutEvictionsRefusesWritesUntilItemsAreDeleted() throws IOException {
    Client client = connect(start(builder().memoryLimit(MEMORY).disableEvictions(true)));
    client.ask("tap keys");
    for (int i = 0; i < 5; i++) {
      fill(client, "rewritten", 100, 10_000);
    }
    fill(client, "k", 4000, 1000);

    String refusal = "SERVER_ERROR out of memory storing object";
    client.expect(set("k0", 2000) + "|mg k0 s|mg k3999", refusal + "|HD s1000|EN");
    assertThat(client.stat("bytes")).isCloseTo(MEMORY, Offset.offset(3000L));
    assertThat(client.stat("curr_items")).isGreaterThan(2500);
    assertThat(client.stats())
        .containsEntry("evictions", "0")
        .containsEntry("limit_maxbytes", Integer.toString(MEMORY));

    client.ask("delete rewritten0|delete rewritten1|delete rewritten2");
    client.expect(set("k0", 2000), "STORED");
  }

  /** Returns how many items the server has afterwards. */
  private static long fill(Client client, String prefix, int count, int size) {
    String rest = " 0 0 " + size + " noreply\r\n" + "x".repeat(size) + "\r\n";
    for (int i = 0; i < count; i++) {
      client.write("set " + prefix + i + rest);
    }
    return client.stat("curr_items");
  }
}
