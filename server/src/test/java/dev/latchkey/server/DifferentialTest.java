package dev.latchkey.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sends the same random requests to memcached and to us. */
class DifferentialTest extends WithServers {
  private static final int REQUESTS = 2500;
  private static final Pattern CAS = Pattern.compile("(^VALUE \\S+ \\d+ \\d+ | c)([1-9]\\d*)");
  private static final Pattern SECONDS = Pattern.compile(" t(\\d+)");

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void repliesAreThoseOfMemcached(long seed) throws Exception {
    Peer theirs = new Peer(startMemcached());
    Peer ours = new Peer(connect(start(builder())));
    Requests requests = new Requests(seed);
    Deque<String> history = new ArrayDeque<>();

    for (int i = 0; i < REQUESTS; i++) {
      String request = requests.next();
      String expected = theirs.ask(requests.key(), request);
      history.addFirst((request + " => " + expected).replaceAll("(.)\\1{99,}", "$1..."));

      assertThat(ours.ask(requests.key(), request))
          .as(() -> history.stream().limit(25).collect(joining("\n", "latest first:\n", "")))
          .isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void binaryResponsesAreThoseOfMemcached(long seed) throws Exception {
    var theirs = new BinaryPeer(startMemcached(), new HashMap<>());
    var ours = new BinaryPeer(connect(start(builder())), new HashMap<>());
    var requests = new BinaryRequests(seed);

    for (int i = 0; i < REQUESTS; i++) {
      Packet request = requests.next();

      assertThat(ours.call(request))
          .as("request %d: %.500s", i, request)
          .isEqualTo(theirs.call(request));
    }
  }

  /** As {@link Peer}, for the binary protocol. */
  private record BinaryPeer(Client client, Map<String, Long> knownCas) {
    private static final Set<Integer> ARITHMETIC = Set.of(0x05, 0x15, 0x06, 0x16);

    List<Packet> call(Packet request) {
      String key = request.key();
      boolean known = request.cas() == BinaryRequests.KNOWN_CAS;
      List<Packet> responses =
          callAll(known ? request.withCas(knownCas.getOrDefault(key, -2L)) : request);
      if (ARITHMETIC.contains(request.opcode())) {
        responses.replaceAll(each -> request.cas() != 0 ? eitherRefusal(each) : each);
        responses.addAll(rewriteUnpadded(key));
      }
      return responses;
    }

    private List<Packet> callAll(Packet request) {
      List<Packet> responses = new ArrayList<>(client.callAll(List.of(request)));
      responses.stream()
          .filter(each -> each.cas() != 0)
          .forEach(each -> knownCas.put(request.key(), each.cas()));
      responses.replaceAll(each -> each.withCas(Long.signum(each.cas())));
      return responses;
    }

    /** A value can be no number and have another version, both at once. */
    private static Packet eitherRefusal(Packet response) {
      return response.status() == 0x02 || response.status() == 0x06
          ? Packet.request(response.opcode(), "refused")
          : response;
    }

    private List<Packet> rewriteUnpadded(String key) {
      List<Packet> found = callAll(Packet.request(Packet.GETKQ, key));
      found.replaceAll(each -> each.withValue(each.value().stripTrailing()));
      for (Packet item : found) {
        callAll(
            Packet.store(Packet.SET, key, item.value()).withExtras(item.extras() + Packet.ints(0)));
      }
      return found;
    }
  }

  /** A server, with the differences that docs/server.md lists taken out of its replies. */
  private record Peer(Client client, Map<String, String> knownCas) {
    Peer(Client client) {
      this(client, new HashMap<>());
    }

    String ask(String key, String request) {
      String reply = client.ask(request.replace("$CAS", knownCas.getOrDefault(key, "1")));
      if (reply.matches("(?s)[^|]* W(\\|.*)?")) {
        knownCas.remove(key); // A win is a write here, so older cas values no longer fit.
      }
      if (request.matches("ma .* C.*")) {
        reply = reply.replaceAll("^(EX|CLIENT_ERROR cannot).*", "refused"); // Both may apply.
      }
      CAS.matcher(reply).results().forEach(cas -> knownCas.put(key, cas.group(2)));
      reply += request.matches("(incr|decr|ma) .*") ? "|" + rewriteUnpadded(key) : "";
      return SECONDS.matcher(CAS.matcher(reply).replaceAll("$1#")).replaceAll(Peer::roughly);
    }

    /** memcached pads a counter that got shorter, and changes it in place, stale or not. */
    private String rewriteUnpadded(String key) {
      String[] lines = client.ask("get " + key).split("\\|", -1);
      if (lines.length != 3) {
        return "";
      }
      String seconds = client.ask("mg " + key + " t").split(" ", -1)[1];
      String flags = lines[0].split(" ", -1)[2];
      String value = lines[1].stripTrailing();
      client.ask("set " + key + " " + flags + " 1000 " + value.length() + "|" + value);
      return flags + " " + seconds + " " + value;
    }

    private static String roughly(MatchResult seconds) {
      return " t~" + Math.round(Long.parseLong(seconds.group(1)) / 500.0);
    }
  }

  private Client startMemcached() throws Exception {
    int port;
    try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    String user = System.getProperty("user.name");
    Process memcached =
        Programs.start("memcached", "-u", user, "-l", "127.0.0.1", "-U", "0", "-p", "" + port);
    closing(() -> memcached.destroyForcibly().waitFor());
    eventually("memcached listens", () -> accepts(port));
    try (Client first = new Client(port)) {
      first.ask(
          "set a 0 0 0||delete a"); // Uses up cas value 1, which requests send as a wrong one.
    }
    return connect(port);
  }

  private static boolean accepts(int port) throws IOException {
    try (Client probe = new Client(port)) {
      return probe.ask("version").startsWith("VERSION");
    } catch (ConnectException e) {
      return false;
    }
  }
}
