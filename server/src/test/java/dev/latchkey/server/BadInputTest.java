package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test also checks that a client on the same event loop notices nothing. */
class BadInputTest extends WithServers {
  private static final int MEBIBYTE = 1 << 20;

  private MemcachedServer server;
  private Client bystander;
  private Client client;

  @BeforeEach
  void connectTwo() throws IOException {
    server = start(builder().maxConnections(3));
    bystander = connect(server);
    client = connect(server);
    bystander.expect("set safe 0 0 2|ok", "STORED");
  }

  @AfterEach
  void theBystanderNoticedNothing() {
    bystander.expect("get safe", "VALUE safe 0 2|ok|END");
  }

  @ParameterizedTest
  @CsvSource({
    "set k 0 0 -1, CLIENT_ERROR bad command line format",
    "set k 0 0 99999999999999, CLIENT_ERROR bad command line format",
    "set k 0 0 x noreply, CLIENT_ERROR bad command line format",
    "ms k -1, CLIENT_ERROR bad command line format",
    "ms 9, CLIENT_ERROR bad command line format",
    "set k 0 9, ERROR",
    "set k 0 0 9 7, ERROR",
    "set my own key 0 0, ERROR",
    "set k 0 0 4|a|bc, CLIENT_ERROR bad data chunk"
  })
  void aBlockWithNoKnownEndClosesTheConnection(String line, String reply) throws IOException {
    assertThat(client.send(line + "|flush_all").rest()).isEqualTo(reply + "|");
  }

  @ParameterizedTest
  @CsvSource({
    "set my own key 0 0 9, ERROR",
    "set my key 0 -1 9, CLIENT_ERROR bad command line format",
    "set k 0 0 9 junk, CLIENT_ERROR bad command line format",
    "set  0 0 9, ERROR",
    "cas k 0 0 9, ERROR",
    "cas my own key 0 0 9 1, ERROR",
    "set k 0 0 0, CLIENT_ERROR bad data chunk",
    "set k 0 0 10, CLIENT_ERROR bad data chunk",
    "ms k 8, CLIENT_ERROR bad data chunk"
  })
  void aDamagedCommandWhoseEndCanBeFoundIsSkipped(String line, String reply) {
    client.expect(line + "|flush_all|get k", reply + "|END");
  }

  @ParameterizedTest
  @CsvSource({
    "ms, ERROR",
    "ms k, CLIENT_ERROR bad command line format",
    "set k, ERROR",
    "set k 0 0, ERROR",
    "set k 0 0 1|abc, CLIENT_ERROR bad data chunk"
  })
  void afterADamagedCommandTheConnectionStaysOpenUnlessMoreDataFollows(String lines, String reply)
      throws IOException {
    client.expect(lines, reply);
    client.expect("nonsense", "ERROR");

    assertThat(client.send(lines + "|some data|flush_all").rest()).isEqualTo(reply + "|ERROR|");
  }

  @Test
  void theDataOfARefusedCommandIsNeverRun() {
    String tooLong = "k".repeat(251);
    for (String line :
        List.of("set " + tooLong + " 0 0 9", "set k 4294967296 0 9", "add k 0 x 9", "ms k 9 Fx")) {
      client.expect(line + "|flush_all", "CLIENT_ERROR bad command line format");
    }
  }

  @Test
  void aValueAboveTheLimitIsSwallowedAndTakesTheOldOneWithIt() {
    client.expect(set("k", MEBIBYTE) + "|append k 1|x|mg k s", "STORED|NOT_STORED|HD s" + MEBIBYTE);
    client.expect(set("k", MEBIBYTE + 1) + "|get k", "SERVER_ERROR object too large for cache|END");
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "get k "})
  void anEndlessLineClosesTheConnection(String piece) throws IOException {
    threads.execute(
        () -> {
          try {
            while (true) {
              client.write(piece.repeat(10_000));
            }
          } catch (UncheckedIOException closed) {
            // Which is the only way out.
          }
        });

    assertThat(client.rest()).isEqualTo("CLIENT_ERROR line too long|");
  }

  @Test
  void aLongListOfKeysIsNotAnEndlessLine() {
    client.expect("get " + "absent ".repeat(100_000) + "safe", "VALUE safe 0 2|ok|END");
  }

  @ParameterizedTest
  @ValueSource(ints = {10_000, 100_000})
  void aClientThatDoesNotReadIsNotServedUntilItDoes(int size) throws Exception {
    int gets = 60_000_000 / size;
    client.ask(set("k", size));
    client.send("get" + " k".repeat(gets) + "|set last 0 0 1|x");

    assertThat(bystander.settledStat("get_hits")).isLessThan(gets / 2);
    bystander.expect("mg last", "EN");

    client.socket.getInputStream().skipNBytes((long) gets * size);
    client.linesBefore("STORED");
    assertThat(bystander.stat("get_hits")).isEqualTo(gets);
  }

  @Test
  void aConnectionAboveTheLimitIsRefusedUntilAnotherLeaves() throws Exception {
    connect(server).expect("mg safe", "HD");

    assertThat(connect(server).rest()).isEqualTo("ERROR Too many open connections|");
    assertThat(bystander.stat("rejected_connections")).isEqualTo(1);

    client.close();
    eventually("a place is free", () -> bystander.stat("curr_connections") == 2);
    connect(server).expect("mg safe", "HD");
  }

  @Test
  void aClientThatEndsItsOutputStillGetsItsReplies() throws IOException {
    client.send("flush_all 999|mg safe v").write("set k 0 0 5\r\nab").socket.shutdownOutput();

    assertThat(client.rest()).isEqualTo("OK|VA 2|ok|");
    bystander.expect("mg k", "EN");
  }
}
