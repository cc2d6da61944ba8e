package dev.latchkey.internal.near;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.internal.copy.Copier;
import dev.latchkey.internal.heap.HeapTier;
import dev.latchkey.store.Backend;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.CopySettings;
import dev.latchkey.store.NearSource;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreObserver;
import java.util.concurrent.Executor;

/** Opens a shared backend's stores with a near cache in front. It owns neither backend. */
public final class NearBackend implements Backend {
  private final Backend shared;
  private final Backend heap;
  private final CopyPlans plans;
  private final PeriodicTasks upkeep;
  private final Executor threads;

  /** The copies count against the memory budget of {@code heap}. */
  public NearBackend(Backend shared, Backend heap, BackendContext context) {
    this.shared = shared;
    this.heap = heap;
    plans = CopyPlans.sharing(context.get(CopySettings.SHARED_TYPES));
    upkeep =
        new PeriodicTasks(
            "Reporting the hits of a near cache", AccessReports.TURN_NANOS, context.threads());
    threads = context.threads();
  }

  @Override
  public <K, V> Store<K, V> open(
      String cacheName, LatchkeyConfiguration<K, V> configuration, StoreObserver<K, V> observer) {
    Store<K, V> store = shared.open(cacheName, configuration, observer);
    NearSource<K, V> source = store.nearSource();
    if (source == null) {
      return store;
    }
    var copies =
        new NearCopies<K, V>(
            new HeapTier<>(heap, cacheName), new Copier(cacheName, plans), threads);
    source.invalidateIn(copies);
    var accesses = new AccessReports<>(source, copies, upkeep);
    var reads = new NearReads<>(store.reads(), source, copies, accesses, observer);
    return new NearStore<>(store, reads, copies, accesses);
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public void destroy(String cacheName) {
    shared.destroy(cacheName);
  }

  @Override
  public void close() {
    upkeep.close();
  }
}
