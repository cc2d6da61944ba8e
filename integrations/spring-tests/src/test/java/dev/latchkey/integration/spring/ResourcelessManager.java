package dev.latchkey.integration.spring;

import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;

/** Spring's own life cycle of a transaction, around no resource. */
public class ResourcelessManager extends AbstractReactiveTransactionManager {
  private static final long serialVersionUID = 1;

  @Override
  protected Object doGetTransaction(TransactionSynchronizationManager spring) {
    return new Object();
  }

  @Override
  protected Mono<Void> doBegin(
      TransactionSynchronizationManager spring,
      Object transaction,
      TransactionDefinition definition) {
    return Mono.empty();
  }

  @Override
  protected Mono<Void> doCommit(
      TransactionSynchronizationManager spring, GenericReactiveTransaction status) {
    return Mono.empty();
  }

  @Override
  protected Mono<Void> doRollback(
      TransactionSynchronizationManager spring, GenericReactiveTransaction status) {
    return Mono.empty();
  }
}
