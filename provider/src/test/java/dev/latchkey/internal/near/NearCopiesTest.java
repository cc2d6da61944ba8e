package dev.latchkey.internal.near;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.copy.Copier;
import dev.latchkey.internal.heap.HeapStoreProvider;
import dev.latchkey.internal.heap.HeapTier;
import dev.latchkey.store.Backend;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.NearClock;
import dev.latchkey.store.NearLease;
import dev.latchkey.store.NearSource.Terms;
import dev.latchkey.store.Packed;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Watch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The copies, without a store behind them. */
class NearCopiesTest {
  private static final int BUDGET = 32 << 20;

  private record Fetched(Object unpack, int weight) implements Packed<Object> {}

  private record Colliding(int id, AtomicBoolean failing) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Colliding that && id == that.id;
    }

    @Override
    public int hashCode() {
      if (failing.get()) {
        throw new IllegalStateException("The key is broken.");
      }
      return 1;
    }
  }

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Backend heap =
      new HeapStoreProvider()
          .open(new BackendContext("heap", Map.of(), BUDGET, getClass().getClassLoader(), threads));
  private final NearCopies<Object, Object> copies =
      new NearCopies<>(
          new HeapTier<>(heap, "c"), new Copier("c", CopyPlans.sharing(List.of())), threads);
  private final long later = NearClock.SYSTEM.now() + HOURS.toNanos(1);
  private final NearLease lease = new NearLease(later);

  @AfterEach
  void close() {
    copies.close();
    heap.close();
    threads.shutdownNow();
  }

  @Test
  void copiesStayWithinTheBudget() {
    IntStream.range(0, 40).forEach(i -> keep("large" + i, "x".repeat(BUDGET / 32)));

    assertThat(copies.usage().heapBytes()).isBetween(BUDGET / 2L, (long) BUDGET);
  }

  @Test
  void aKeyIsKeptAgainAfterItHasFailedHalfwayThroughADrop() {
    var failing = new AtomicBoolean();
    IntStream.range(0, 4).forEach(id -> keep(new Colliding(id, failing), "old"));
    var key = new Colliding(3, new AtomicBoolean());

    failing.set(true);
    copies.drop(key);
    failing.set(false);
    assertThat(copies.get(key)).isNull();

    assertThat(keep(key, "new")).isSameAs(copies.get(key));
  }

  @Test
  void onceADropHasReturnedNoFillBringsAnOlderValueBack() {
    var stored = new AtomicInteger();
    var done = new AtomicBoolean();
    Runnable reader =
        () -> {
          while (!done.get()) {
            if (copies.get("k") == null) {
              Watch watch = copies.beginFill("k");
              copies.keep(entry(stored.get()), terms("k"), watch);
            }
          }
        };
    var readers =
        CompletableFuture.allOf(
            CompletableFuture.runAsync(reader, threads),
            CompletableFuture.runAsync(reader, threads));
    try {
      for (int version = 1; version <= 200_000; version++) {
        stored.set(version);
        copies.drop("k");
        NearCopy<Object, Object> copy = copies.get("k");
        assertThat(copy == null ? version : copy.unpack()).isEqualTo(version);
      }
    } finally {
      done.set(true);
      readers.join();
    }
  }

  private NearCopy<Object, Object> keep(Object key, Object value) {
    return copies.keep(entry(value), terms(key), copies.beginFill(key));
  }

  private static StoredEntry<Object> entry(Object value) {
    return new StoredEntry<>(new Fetched(value, 0), /* version= */ 1, Expiry.NEVER);
  }

  private Terms<Object> terms(Object key) {
    return new Terms<>(key, lease, later, /* fixed= */ false, Expiry.NEVER);
  }
}
