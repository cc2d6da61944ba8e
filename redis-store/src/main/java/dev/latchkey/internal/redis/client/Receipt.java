package dev.latchkey.internal.redis.client;

import dev.latchkey.store.StoreUnavailableException;
import java.io.IOException;

/**
 * A primary's answer to a write, which a failover can still undo. The writer either waits until
 * that is no longer so, or says what would make up for it.
 */
public final class Receipt {
  private final String subject;
  private final ReplicaWatch watch;
  private final long answeredAt;
  private final long deadline;

  Receipt(String subject, ReplicaWatch watch, long answeredAt, long deadline) {
    this.subject = subject;
    this.watch = watch;
    this.answeredAt = answeredAt;
    this.deadline = deadline;
  }

  /** Returns the {@link System#nanoTime} at which the answer came. */
  public long answeredAt() {
    return answeredAt;
  }

  /** Returns the clock of the connection on which it came. */
  public ServerClock clock() {
    return watch.connection.clock;
  }

  /** Returns this receipt, with the time since the answer not counted against the timeout. */
  public Receipt postponed() {
    return new Receipt(subject, watch, answeredAt, deadline + System.nanoTime() - answeredAt);
  }

  /**
   * Returns once every replica that could be promoted has the write.
   *
   * @throws StoreUnavailableException if that is not certain within the request's timeout
   */
  public void awaitReplicas() {
    try {
      watch.await(answeredAt, deadline);
    } catch (IOException e) {
      throw new StoreUnavailableException(
          "%s: Redis at %s made the change, but %s. The outcome is unknown: a failover may undo it."
              .formatted(subject, watch.server, e.getMessage()),
          /* cause= */ null);
    }
  }

  /**
   * Returns once it is certain that no replica had been promoted when the server answered a read.
   *
   * @throws StoreUnavailableException if that is not certain within the request's timeout
   */
  public void confirmPrimary() {
    try {
      watch.await(answeredAt, deadline);
    } catch (IOException e) {
      throw new StoreUnavailableException(
          ("%s: Redis at %s answered, but its replicas do not confirm that it is still the primary,"
                  + " so the value may be stale. Check that they are up and can reach it.")
              .formatted(subject, watch.server),
          e);
    }
  }

  /**
   * Does not wait. If the primary goes before its replicas are known to have the write, one of the
   * two actions runs, before any request is sent to its successor. Neither may block.
   *
   * @param keyBytes about how much memory {@code makeUp} retains
   * @param makeUpForAll takes its place if too many writes are in doubt. It must be equal for all
   *     the writes that it covers.
   */
  public void ifLost(int keyBytes, Runnable makeUp, Runnable makeUpForAll) {
    watch.ifLost(answeredAt, keyBytes, makeUp, makeUpForAll);
  }

  /** Does the same for a write that nothing less makes up for. */
  public void ifLost(Runnable makeUpForAll) {
    ifLost(/* keyBytes= */ 0, makeUpForAll, makeUpForAll);
  }
}
