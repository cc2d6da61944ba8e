package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecurityTest extends WithServers {
  @TempDir Path folder;

  @Test
  void aClientSignsInWithASetThatStoresNothing() throws IOException {
    MemcachedServer server = withUsers("\uFEFFann:secret \r\n\r\n# staff\r\nbob : a:b c");

    connect(server).expect("set auth 0 0 10|ann secret|get auth", "STORED|END");
    connect(server).expect("set auth 0 0 9|bob a:b c", "STORED");
  }

  @ParameterizedTest
  @CsvSource({
    "get k, unauthenticated",
    "tap, unauthenticated",
    "balse, unauthenticated",
    "ms k 10|ann secret, unauthenticated",
    "set k 0 0 1000000, unauthenticated",
    "set k 0 0 9|ann secre, authentication failure",
    "set k 0 0 10|bob secret, authentication failure",
    "set k 0 0 0|, authentication failure"
  })
  void anythingElseClosesTheConnection(String request, String error) throws IOException {
    Client client = connect(withUsers("ann:secret\nbob:other"));

    assertThat(client.send(request + "|mn").rest()).isEqualTo("CLIENT_ERROR " + error + "|");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "hunter2", "ann:", ":hunter2", "a b:hunter2"})
  void aBadAuthFileStopsTheStartWithoutShowingIt(String text) {
    assertThatThrownBy(() -> withUsers(text))
        .hasMessageContainingAll("auth file", "user:password")
        .hasMessageNotContaining("hunter2");
  }

  /** Checks only the decision, so that no test can ever listen beyond loopback. */
  @ParameterizedTest
  @ValueSource(strings = {"0.0.0.0", "::", "192.0.2.1"})
  void listeningBeyondLoopbackNeedsAuthenticationOrConsent(String host) throws IOException {
    InetAddress address = InetAddress.getByName(host);

    assertThatThrownBy(builder().listen("127.0.0.1", host)::permittedAddresses)
        .hasMessageContainingAll(host, "--auth-file", "--allow-unauthenticated-remote");
    assertThat(builder().listen(host).authFile(folder).permittedAddresses())
        .containsExactly(address);
    assertThat(builder().listen(host).allowUnauthenticatedRemote(true).permittedAddresses())
        .containsExactly(address);
  }

  private MemcachedServer withUsers(String text) throws IOException {
    return start(builder().authFile(Files.writeString(folder.resolve("users"), text)));
  }
}
