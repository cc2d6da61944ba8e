package dev.latchkey.spring;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.methodlock.TransactionLocks;
import java.util.concurrent.CompletableFuture;
import org.springframework.core.Ordered;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Ties a {@link CacheTransaction} and {@link TransactionLocks} to a transaction in a subscriber's
 * context. It dates from the first use of a cache, because a reactive manager does not show its
 * listeners that context.
 */
final class ReactorTransaction implements TransactionSynchronization, Ordered {
  private final CacheTransaction changes;
  private final TransactionLocks locks = new TransactionLocks();

  private ReactorTransaction(boolean readOnly) {
    this.changes = new CacheTransaction(System.nanoTime(), readOnly);
  }

  /** Emits the subscriber's transaction, if it has one. */
  static Mono<CacheTransaction> joinSubscribers() {
    return ofSubscriber().map(transaction -> transaction.changes);
  }

  /** Emits the locks of the subscriber's transaction, if it has one. */
  static Mono<TransactionLocks> subscribersLocks() {
    return ofSubscriber().map(transaction -> transaction.locks);
  }

  private static Mono<ReactorTransaction> ofSubscriber() {
    return TransactionSynchronizationManager.forCurrentTransaction()
        .onErrorComplete(NoTransactionException.class)
        .filter(spring -> spring.isActualTransactionActive() && spring.isSynchronizationActive())
        .map(ReactorTransaction::findOrRegister);
  }

  /** The branches of one pipeline share a transaction, and may run on several threads. */
  private static synchronized ReactorTransaction findOrRegister(
      TransactionSynchronizationManager spring) {
    for (var each : spring.getSynchronizations()) {
      if (each instanceof ReactorTransaction found) {
        return found;
      }
    }
    var fresh = new ReactorTransaction(spring.isCurrentTransactionReadOnly());
    spring.registerSynchronization(fresh);
    return fresh;
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public Mono<Void> beforeCommit(boolean readOnly) {
    return readOnly || locks.isEmpty()
        ? Mono.empty()
        : Mono.<Void>fromRunnable(locks::confirm).subscribeOn(Schedulers.boundedElastic());
  }

  @Override
  public Mono<Void> afterCommit() {
    return end(/* committed= */ true);
  }

  @Override
  public Mono<Void> afterCompletion(int status) {
    return end(status == STATUS_COMMITTED);
  }

  /** A subscriber that cancels must not take the evictions with it, hence the future. */
  private Mono<Void> end(boolean committed) {
    return Mono.fromFuture(
        () ->
            CompletableFuture.runAsync(
                () -> {
                  try {
                    changes.end(committed);
                  } finally {
                    locks.end();
                  }
                },
                changes.isEmpty() && locks.isEmpty()
                    ? Runnable::run
                    : Schedulers.boundedElastic()::schedule),
        /* suppressCancel= */ true);
  }
}
