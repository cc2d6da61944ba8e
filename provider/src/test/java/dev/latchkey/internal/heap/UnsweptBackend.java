package dev.latchkey.internal.heap;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.heap.budget.Budget;
import dev.latchkey.store.Backend;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreObserver;
import java.util.Optional;

/** Opens heap stores that start no thread and share nothing, and so need no closing. */
public final class UnsweptBackend implements Backend {
  @Override
  public <K, V> Store<K, V> open(
      String name, LatchkeyConfiguration<K, V> configuration, StoreObserver<K, V> observer) {
    return new HeapStore<>(
        name,
        configuration,
        observer,
        Budget.ofCache(Long.MAX_VALUE),
        new PeriodicTasks("Sweeping", 1, task -> {}),
        CopyPlans.STANDARD,
        new LockOwners(Optional.empty()));
  }

  @Override
  public void destroy(String name) {}

  @Override
  public void close() {}
}
