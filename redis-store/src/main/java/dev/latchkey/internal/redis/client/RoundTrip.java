package dev.latchkey.internal.redis.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attempt to send some commands in a row and get their replies. */
final class RoundTrip {
  final List<byte[][]> commands;

  private final Consumer<List<?>> onReplies;
  private final List<@Nullable Object> replies;
  private final CountDownLatch over = new CountDownLatch(1);

  /** Set by the connection before it sends, or by a caller that gives up, so that it never does. */
  private final AtomicBoolean taken = new AtomicBoolean();

  private volatile boolean answered;
  private volatile @Nullable Throwable failure;

  RoundTrip(List<byte[][]> commands, Consumer<List<?>> onReplies) {
    this.commands = commands;
    this.onReplies = onReplies;
    this.replies = new ArrayList<>(commands.size());
  }

  /** Returns true to the first caller only. */
  boolean take() {
    return taken.compareAndSet(false, true);
  }

  /** Adds a reply, and returns whether it was the last. */
  boolean accept(@Nullable Object reply) {
    replies.add(reply);
    if (replies.size() < commands.size()) {
      return false;
    }
    onReplies.accept(replies);
    answered = true;
    over.countDown();
    return true;
  }

  void fail(Throwable cause) {
    failure = cause;
    over.countDown();
  }

  /**
   * Returns the replies, or null after a failure or at the deadline. An interrupt does not end the
   * wait, which is short: leaving early would make the outcome of a write unknown.
   */
  @Nullable List<?> await(long deadline) {
    awaitUninterruptibly(over, deadline);
    return answered ? replies : null;
  }

  /** Returns whether the latch opened in time. */
  static boolean awaitUninterruptibly(CountDownLatch latch, long deadline) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          return latch.await(deadline - System.nanoTime(), NANOSECONDS);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Returns why there were no replies, or null if the time ran out. */
  @Nullable Throwable failure() {
    return failure;
  }
}
