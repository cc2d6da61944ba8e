package dev.latchkey.internal.redis.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Credentials;
import dev.latchkey.redis.testing.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A name with several addresses, for which the ports of one address stand in. */
class ConnectingTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  private final List<Integer> ports = new ArrayList<>();
  private final Location location =
      Location.parse("redis://name.invalid")
          .with(new Access(new Addresses(this::resolve), Tls.OF_THE_JVM, /* logins= */ null));

  @Test
  void everyAddressIsTriedAndTheOneThatWorkedComesFirstNextTime() throws IOException {
    int good = RedisServer.shared().port();
    try (var silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      ports.addAll(List.of(RedisServer.freePort(), silent.getLocalPort(), good));

      assertThat(portReached()).isEqualTo(good);
      assertThat(location.access().addresses().of(location.seeds().get(0)).get(0).getPort())
          .isEqualTo(good);
    }
  }

  @Test
  void theNameIsLookedUpForEachConnectionAndAReplicaIsPassedOver() throws IOException {
    try (RedisServer first = RedisServer.start()) {
      int second = RedisServer.shared().port();
      assertThatThrownBy(this::portReached).hasMessageContaining("Check the host name");
      ports.add(first.port());
      assertThat(portReached()).isEqualTo(first.port());

      first.cli("REPLICAOF", RedisServer.HOST, RedisServer.freePort());
      ports.add(second);

      assertThat(portReached()).isEqualTo(second);
    }
  }

  @Test
  void aConnectionThatIsGivenUpOnIsResetSoThatNothingOfItArrivesLater() throws IOException {
    try (var silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
      ports.add(silent.getLocalPort());
      var connection = new RedisConnection();
      Endpoint server = location.seeds().get(0);
      assertThatThrownBy(
              () -> connection.open(server, location, /* toSentinel= */ false, Duration.ZERO))
          .isInstanceOf(SocketTimeoutException.class);

      try (Socket accepted = silent.accept()) {
        connection.close();

        assertThatThrownBy(accepted.getInputStream()::readAllBytes)
            .isInstanceOf(SocketException.class);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"PT4M, PT2M", "PT12H, PT10M", "PT0.1S, PT0.5S", "-PT1H, PT0.5S", ", PT1M"})
  void aLoginIsRenewedHalfWayToItsEnd(Duration left, Duration pause) {
    var token = new Credentials("", "token", left == null ? null : Instant.EPOCH.plus(left));

    assertThat(Logins.pauseAfter(token, Instant.EPOCH)).isEqualTo(pause);
  }

  private List<InetSocketAddress> resolve(Endpoint endpoint) throws UnknownHostException {
    if (ports.isEmpty()) {
      throw new UnknownHostException(endpoint.host());
    }
    return ports.stream()
        .map(port -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
        .toList();
  }

  private long portReached() throws IOException {
    try (var connection = new RedisConnection()) {
      connection.open(location.seeds().get(0), location, /* toSentinel= */ false, TIMEOUT);
      return Resp.number(Resp.list(connection.ask("CONFIG", "GET", "port")).get(1));
    }
  }
}
