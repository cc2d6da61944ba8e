package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Many connections whose requests one event loop finds ready at the same time. */
class BurstTest extends WithServers {
  @Test
  void eachClientGetsItsOwnRepliesInOrderWhateverTheirSize() throws IOException {
    MemcachedServer server = start(builder());
    List<Client> clients = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      clients.add(connect(server));
    }
    Random random = new Random(17);

    for (int round = 0; round < 20; round++) {
      int[] sizes =
          random.ints(clients.size(), 1, 18).map(bits -> random.nextInt(1 << bits)).toArray();
      for (int i = 0; i < sizes.length; i++) {
        clients.get(i).write("mg k").send(i + "x|" + set("k" + i, sizes[i])).send("get k" + i);
      }
      clients.forEach(client -> client.send(" |get " + "k".repeat(251) + "|mn"));
      for (int i = 0; i < sizes.length; i++) {
        assertThat(clients.get(i).linesBefore("MN"))
            .containsExactly(
                "EN",
                "STORED",
                "VALUE k" + i + " 0 " + sizes[i],
                "x".repeat(sizes[i]),
                "END",
                "ERROR",
                "CLIENT_ERROR bad command line format");
      }
    }
    clients.remove(0).close();
    assertThat(clients.get(0).stat("get_hits")).isEqualTo(40 * 20);
  }

  @Test
  void smallRepliesThatFillTheSocketAreAllSentLater() throws Exception {
    MemcachedServer server = start(builder());
    Client client = connect(server);
    Client observer = connect(server);
    client.ask(set("k", 1900));

    // One at a time, so that each reply is small, until the server has stopped taking them.
    int asked = 0;
    while (observer.stat("get_hits") > asked - 50) {
      client.send("mg k v O" + asked++);
    }

    for (int i = 0; i < asked; i++) {
      assertThat(client.line()).isEqualTo("VA 1900 O" + i);
      assertThat(client.line()).isEqualTo("x".repeat(1900));
    }
  }
}
