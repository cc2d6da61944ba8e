package dev.latchkey.internal.server.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.server.item.Item;
import io.netty.buffer.Unpooled;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Large values, while another client has all the memory for them. */
class ReplyBufferTest {
  private static final String VALUE = "0123456789".repeat(30_000);

  private final TransferBudget budget = new TransferBudget(100, () -> 0);
  private final TransferBudget.Share other = budget.share(Assertions::fail);
  private final Item item = Item.of(VALUE).withFlags(7);

  @BeforeEach
  void useUpTheBudget() {
    assertThat(other.tryTake(1000)).isTrue();
  }

  @Test
  void aCopyFromTheStoreWaitsForMemory() {
    ReplyBuffer replies = replies(/* cacheHasValues= */ false);
    assertThat(replies.reserve(item)).isFalse();
    assertThat(replies.tryMakeRoom()).isFalse();

    other.release();

    assertThat(replies.reserve(item)).isTrue();
    assertThat(sent(replies.add("<").value(item).add(">"))).isEqualTo("<" + VALUE + ">");
  }

  @Test
  void theCachesOwnArrayNeverWaits() {
    ReplyBuffer replies = replies(/* cacheHasValues= */ true);

    assertThat(replies.reserve(item)).isTrue();
    assertThat(replies.tryMakeRoom()).isTrue();
    assertThat(replies.add("<").value(item).isFull()).isTrue();
    assertThat(sent(replies.value(item).add(">"))).isEqualTo("<" + VALUE + VALUE + ">");
  }

  private ReplyBuffer replies(boolean cacheHasValues) {
    return new ReplyBuffer(budget.share(Assertions::fail), cacheHasValues, Assertions::fail);
  }

  private static String sent(ReplyBuffer replies) {
    StringBuilder sent = new StringBuilder();
    while (!replies.isEmpty()) {
      sent.append(replies.take(Unpooled::buffer).toString(ISO_8859_1));
    }
    return sent.toString();
  }
}
