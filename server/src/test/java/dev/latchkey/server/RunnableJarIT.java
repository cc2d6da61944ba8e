package dev.latchkey.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.redis.testing.RedisServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the packaged jar as a user would, in a small heap. */
class RunnableJarIT extends WithServers {
  private static final int MEBIBYTE = 1 << 20;

  private Process process;
  private BufferedReader output;

  @Test
  void saysWhereItListensAndOnSigtermFinishesTheRequestInHand() throws Exception {
    int port = serve("-I 2k -c 9 -t 2");
    Client idle = connect(port);
    assertThat(idle.ask("stats settings"))
        .contains("item_size_max 2048", "maxconns 9", "num_threads 2");
    Client client = connect(port).write("mn\r\nset k 0 0 4\r\nab");
    client.line();

    process.toHandle().destroy();

    assertThat(idle.rest()).isEmpty();
    assertThat(client.send("cd").rest()).isEqualTo("STORED|");
    assertThat(restOfOutput(0)).isEqualTo("Latchkey has stopped");
  }

  @Test
  void fedTenTimesItsMemoryByManyClientsAtOnceItEvictsAndStaysUp() throws Exception {
    int port = serve("-m 16 --enable-shutdown");
    String value = "x".repeat(MEBIBYTE);
    List<Callable<String>> uploads = new ArrayList<>();
    for (int i = 0; i < 160; i++) {
      Client client = connect(port).write("set large" + i + " 0 0 " + MEBIBYTE + "\r\n");
      uploads.add(() -> client.write(value).send("").line());
    }
    assertThat(together(uploads)).containsOnly("STORED");

    Client client = connect(port);
    String small = " 0 0 1000 noreply\r\n" + "x".repeat(1000) + "\r\n";
    for (int i = 0; i < 160_000; i++) {
      client.write("set small" + i + small);
    }

    assertThat(client.stat("evictions")).isGreaterThan(140_000);
    assertThat(client.stat("bytes")).isBetween(14L * MEBIBYTE, 16L * MEBIBYTE);
    assertThat(client.send("balse").rest()).isEqualTo("BYE|");
    assertThat(restOfOutput(0)).doesNotContain("OutOfMemoryError").endsWith("Latchkey has stopped");
  }

  @Test
  void slowClientsTakeOnlyWhatTheyHaveSent() throws Exception {
    int port = serve("-m 16");
    List<Client> slow = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      String start = i % 2 == 0 ? "set k 0 0 " + MEBIBYTE + "\r\n" : "get ";
      slow.add(connect(port).write("mn\r\n" + start + "absent ".repeat(5000)));
    }
    slow.forEach(Client::line);

    Client other = connect(port);
    other.expect(set("k", MEBIBYTE) + "|get " + "absent ".repeat(5000), "STORED|END");

    assertThat(other.stat("stalled_connections")).isZero();
  }

  @Test
  void clientsThatStallInLargeValuesGiveWayToOthers() throws Exception {
    int port = serve("-m 16 -I 8m");
    Client other = connect(port);
    for (int i = 1; i <= 2; i++) {
      long sent = 7L * MEBIBYTE * i;
      connect(port).write("set a 0 0 " + 8 * MEBIBYTE + "\r\n" + "x".repeat(7 * MEBIBYTE));
      eventually("the server has read it", () -> other.stat("bytes_read") > sent);
    }

    other.expect(set("b", MEBIBYTE), "STORED");

    assertThat(other.stat("stalled_connections")).isPositive();
  }

  @Test
  void servesFromRedisAndPrintsNothingElse() throws Exception {
    RedisServer.assumeInstalled();
    Client client = connect(serve("-A --namespace jar --store " + RedisServer.shared().address()));

    assertThat(client.send("set k 0 0 1|x|mg k v|balse").rest()).isEqualTo("STORED|VA 1|x|BYE|");

    assertThat(restOfOutput(0)).isEqualTo("Latchkey has stopped");
  }

  @ParameterizedTest
  @CsvSource({
    "--help, 0, --allow-unauthenticated-remote",
    "-p 0 -m 4096, 2, -Xmx",
    "-p 0 -d, 2, script latchkey-server",
    "-p 0 -I huge, 2, cannot start. -I takes a whole number",
    "-p 0 --tls-cert cert.pem, 2, --tls-key",
    "-p 0 --auth-file missing, 1, auth file missing"
  })
  void explainsItself(String flags, int status, String message) throws Exception {
    launch(flags);

    assertThat(restOfOutput(status)).contains(message).doesNotContain("\tat ");
  }

  @Test
  void saysThatItsPortIsTaken() throws Exception {
    int taken = start(builder()).port();

    launch("-p " + taken);

    assertThat(restOfOutput(1)).contains("127.0.0.1:" + taken, "in use").hasLineCount(2);
  }

  private int serve(String flags) throws IOException {
    launch("-p 0 " + flags);
    assertThat(output.readLine()).contains("INFO Latchkey is opening a cache manager on the");
    String listening = output.readLine();
    assertThat(listening).startsWith("Latchkey is listening on 127.0.0.1:");
    return Integer.parseInt(listening.substring(listening.indexOf(':') + 1));
  }

  private void launch(String flags) throws IOException {
    List<String> command = new ArrayList<>(List.of(Programs.inThisJdk("java")));
    command.addAll(List.of(("-Xmx64m -jar target/latchkey-server.jar " + flags).split(" ", -1)));
    process = Programs.start(command.toArray(String[]::new));
    output = process.inputReader(UTF_8);
    closing(process::destroyForcibly);
  }

  private String restOfOutput(int status) throws InterruptedException {
    String text = String.join("\n", output.lines().toList());
    assertThat(process.waitFor()).as(text).isEqualTo(status);
    return text;
  }
}
