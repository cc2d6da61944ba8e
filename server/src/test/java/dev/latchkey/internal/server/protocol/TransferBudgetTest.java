package dev.latchkey.internal.server.protocol;

import static dev.latchkey.internal.server.protocol.TransferBudget.SMALL_BYTES;
import static dev.latchkey.internal.server.protocol.TransferBudget.STALL_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransferBudgetTest {
  private final List<String> disconnected = new ArrayList<>();
  private long now;
  private final TransferBudget budget = new TransferBudget(100, () -> now);

  @Test
  void oneTransferAtATimeGoesBeyondTheLimitSoThatHalvesCannotDeadlock() {
    var first = holding("first", 50);
    var second = holding("second", 50);

    assertThat(first.tryTake(50)).isTrue();
    assertThat(second.tryTake(50)).isFalse();
    assertThat(first.tryTake(500)).isTrue();
    first.release();
    assertThat(second.tryTake(500)).isTrue();
    assertThat(first.tryTake(1)).isFalse();
    assertThat(disconnected).isEmpty();
  }

  @Test
  void onlyAStalledClientGivesWayAndOnlyWhenAnotherNeedsTheRoom() {
    var moving = holding("moving", 25);
    holding("waiting for the cache", 25).pin();
    var dripping = holding("dripping", 25);
    now += STALL_NANOS + 1;
    moving.moved(SMALL_BYTES);
    dripping.moved(1);

    holding("fits", 25);
    assertThat(disconnected).isEmpty();
    holding("needs room", 25);
    assertThat(disconnected).containsExactly("dripping");

    assertThat(dripping.tryTake(1)).isFalse();
    dripping.release();
    holding("beyond the limit", 1);
    assertThat(share("late").tryTake(1)).isFalse();
  }

  @Test
  void aClientThatWaitsForMemoryHasNotStalledButOneBeyondTheLimitCan() {
    var waiting = holding("waiting", 100);
    holding("beyond the limit", 50);
    now += STALL_NANOS;
    assertThat(waiting.tryTake(10)).isFalse();
    now += 1;

    holding("next beyond the limit", 10);

    assertThat(disconnected).containsExactly("beyond the limit");
  }

  private TransferBudget.Share holding(String name, long bytes) {
    var share = share(name);
    assertThat(share.tryTake(bytes)).isTrue();
    return share;
  }

  private TransferBudget.Share share(String name) {
    return budget.share(() -> disconnected.add(name));
  }
}
