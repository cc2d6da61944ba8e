package dev.latchkey.internal.heap;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.heap.budget.Budget;
import dev.latchkey.store.Backend;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.CopySettings;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreObserver;

/** The memory budget and the expiry thread that one manager's heap stores share. */
final class HeapBackend implements Backend {
  private final Budget budget;
  private final PeriodicTasks sweeper;
  private final CopyPlans plans;
  private final LockOwners owners;

  HeapBackend(BackendContext context) {
    budget = Budget.ofManager(context.memoryBudget());
    plans = CopyPlans.sharing(context.get(CopySettings.SHARED_TYPES));
    owners = new LockOwners(context.get(LockOwners.INSTANCE_NAME));
    sweeper =
        new PeriodicTasks("Freeing expired entries", ExpirySweeper.IDLE_NANOS, context.threads());
  }

  @Override
  public <K, V> Store<K, V> open(
      String cacheName, LatchkeyConfiguration<K, V> configuration, StoreObserver<K, V> observer) {
    return new HeapStore<>(cacheName, configuration, observer, budget, sweeper, plans, owners);
  }

  @Override
  public void destroy(String cacheName) {
    // A heap store's entries end with the store.
  }

  @Override
  public void close() {
    sweeper.close();
    budget.close();
  }
}
