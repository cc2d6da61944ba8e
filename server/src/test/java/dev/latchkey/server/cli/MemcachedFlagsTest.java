package dev.latchkey.server.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemcachedFlagsTest {
  @Test
  void whatOnlyTunesMemcachedIsNamedAndPassedOver() {
    var flags = parse("-k -m 64 -U 0 -f 1.1 -vv -o modern,hashpower=20 --max-reqs-per-event=5");

    flags.toBuilder();

    assertThat(flags.memcached.passedOver())
        .containsExactly("-k", "-f", "-R", "-o modern", "-o hashpower");
    assertThat(parse("-m 64 -U 0").memcached.passedOver()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "-U 11211, UDP",
    "-s /run/memcached.sock, Unix sockets",
    "-F, cannot be disabled",
    "-X, cannot be disabled",
    "-S, --auth-file",
    "-Z, --tls-cert",
    "-Z -o ssl_chain_cert=a.pem -o ssl_verify_mode=2, ssl_verify_mode"
  })
  void whatWouldNotBeHarmlessToPassOverIsRefused(String flags, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(parse(flags)::toBuilder)
        .withMessageContaining(reason);
  }

  @Test
  void memcachedsTlsFilesCountOnlyWithItsSwitch() {
    String files = "-o ssl_chain_cert=chain.pem,ssl_key=key.pem";
    MemcachedFlags on = parse("-Z " + files).memcached;

    assertThat(on.tlsCertificates()).hasValue(Path.of("chain.pem"));
    assertThat(on.tlsKey()).hasValue(Path.of("key.pem"));
    assertThat(on.passedOver()).isEmpty();
    assertThat(parse(files).memcached.tlsKey()).isEmpty();
  }

  @Test
  void theHeapFollowsTheLastMemoryLimitAndOnlyOnTheHeapStore() {
    assertThat(parse("-m 64 -m1g").jvmOptions()).contains("-Xmx1762m");
    assertThat(parse("--store redis://127.0.0.1").jvmOptions()).isEmpty();
  }

  private static CommandLineFlags parse(String line) {
    var flags = new CommandLineFlags();
    flags.parse(line.split(" ", -1));
    return flags;
  }
}
