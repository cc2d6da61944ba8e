package dev.latchkey.internal.redis.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SentinelReportTest {
  private static final String HEALTHY =
      "ip replica port 1 slave-priority 100 master-port 1 down-after-milliseconds 1000";

  @ParameterizedTest
  @CsvSource({
    "master-link-down-time 0, 1",
    "master-link-down-time 9000, 1",
    "role-reported master, 1",
    "master-link-down-time 12000, 0",
    "master-link-down-time -1000, 0",
    "s-down-time 500, 0",
    "slave-priority 0, 0",
    "master-port 0, 0",
    "ip primary, 0",
  })
  void countsAReplicaThatCouldBePromoted(String fields, int promotable) throws IOException {
    SentinelReport report = report(fields, 100, 100);
    assertThat(report.promotable()).hasValue(promotable);
    assertThat(report.cutOff()).isFalse();
  }

  @Test
  void aVerdictCountsOnlyIfAMajorityHasAnsweredSince() throws IOException {
    assertThat(report("s-down-time 500").promotable()).hasValue(0);
    assertThat(report("s-down-time 500", 100, 9000).promotable()).hasValue(0);
    assertThat(report("s-down-time 500", 100, 900, 900).promotable()).hasValue(1);
    SentinelReport cutOff = report("s-down-time 500", 900, 900);
    assertThat(cutOff.promotable()).hasValue(1);
    assertThat(cutOff.cutOff()).isTrue();
  }

  @Test
  void aSentinelThatMayNotListReplicasStillNamesThePrimary() throws IOException {
    SentinelReport report =
        SentinelReport.of(
            subcommand -> {
              if (subcommand.equals("REPLICAS")) {
                throw new RedisConnection.Misconfigured("it refused SENTINEL");
              }
              return words("primary 1");
            },
            "main");
    assertThat(report.primary()).isEqualTo(new Endpoint("primary", 1));
    assertThat(report.promotable()).isEmpty();
  }

  private static SentinelReport report(String replica, Integer... millisSinceOthersAnswered)
      throws IOException {
    return SentinelReport.of(
        subcommand ->
            switch (subcommand) {
              case "REPLICAS" -> List.of(words(HEALTHY + " " + replica));
              case "SENTINELS" ->
                  Stream.of(millisSinceOthersAnswered)
                      .map(millis -> words("last-ok-ping-reply " + millis))
                      .toList();
              default -> words("primary 1");
            },
        "main");
  }

  private static List<byte[]> words(String text) {
    return Stream.of(text.split(" ", -1)).map(Resp::bytes).toList();
  }
}
