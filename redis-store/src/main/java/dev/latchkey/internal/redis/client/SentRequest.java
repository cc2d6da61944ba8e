package dev.latchkey.internal.redis.client;

import java.util.List;
import java.util.function.Supplier;

/** A request on its way, whose reply has an element for each command. */
public final class SentRequest implements PendingReply<List<?>> {
  private final PendingReply<List<?>> reply;
  private final Supplier<Receipt> receipt;

  SentRequest(PendingReply<List<?>> reply, Supplier<Receipt> receipt) {
    this.reply = reply;
    this.receipt = receipt;
  }

  @Override
  public List<?> await() {
    return reply.await();
  }

  /** Returns what a write needs to outlast a failover. Call it once {@link #await} has returned. */
  public Receipt receipt() {
    return receipt.get();
  }
}
