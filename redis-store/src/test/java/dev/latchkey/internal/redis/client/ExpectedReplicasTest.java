package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class ExpectedReplicasTest {
  private static final OptionalInt NOBODY_SAYS = OptionalInt.empty();

  private final ExpectedReplicas expected = new ExpectedReplicas(Duration.ofSeconds(30));

  @Test
  void theSentinelsWordOutweighsAPrimaryThatHasLostItsReplicas() {
    observe(0, 0);
    assertThat(expected.count(OptionalInt.of(2), at(100))).isEqualTo(2);
  }

  @Test
  void aReplicaThatTheyDoNotCountIsWaitedForWhileItAnswers() {
    observe(0, 0, "online,lag=0", "online,lag=1");
    assertThat(expected.count(OptionalInt.of(1), at(0))).isEqualTo(2);
    observe(0, 4, "online,lag=0", "online,lag=5");
    assertThat(expected.count(OptionalInt.of(1), at(4))).isOne();
  }

  @Test
  void aReplicaThatTakesAFullCopyIsNotWaitedForAndExcusesNoOther() {
    observe(0, 0, "online,lag=0", "wait_bgsave,lag=0");
    assertThat(expected.count(OptionalInt.of(2), at(0))).isOne();
    observe(0, 1, "send_bulk,lag=0");
    assertThat(expected.count(OptionalInt.of(1), at(1))).isOne();
  }

  @Test
  void behindOneAddressTheNumberFallsOnlyOnAConnectionMadeAfterTheReplicaWasDown() {
    observe(0, 0, "online,lag=0");
    assertThat(expected.awaitsAddressCheck(NOBODY_SAYS, at(2))).isFalse();
    assertThat(expected.awaitsAddressCheck(NOBODY_SAYS, at(4))).isTrue();
    observe(29, 29);
    assertThat(expected.awaitsAddressCheck(NOBODY_SAYS, at(29))).isFalse();
    observe(29, 31);
    assertThat(expected.count(NOBODY_SAYS, at(31))).isOne();
    assertThat(expected.awaitsAddressCheck(NOBODY_SAYS, at(31))).isTrue();
    observe(31, 31);
    assertThat(expected.count(NOBODY_SAYS, at(31))).isZero();
  }

  private void observe(int connectedAt, int second, String... replicas) {
    StringBuilder info = new StringBuilder("role:master\r\n");
    for (int i = 0; i < replicas.length; i++) {
      info.append("slave%d:ip=::1,state=%s\r\n".formatted(i, replicas[i]));
    }
    expected.observe(ReplicationInfo.parse(info.toString()), at(connectedAt), at(second));
  }

  private static long at(int second) {
    return SECONDS.toNanos(second);
  }
}
