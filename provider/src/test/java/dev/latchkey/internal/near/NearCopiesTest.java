package dev.latchkey.internal.near;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.copy.Copier;
import dev.latchkey.internal.heap.HeapStoreProvider;
import dev.latchkey.store.Backend;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.NearClock;
import dev.latchkey.store.NearLease;
import dev.latchkey.store.NearSource.Terms;
import dev.latchkey.store.Packed;
import dev.latchkey.store.StoredEntry;
import dev.latchkey.store.Watch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The copies and their shortcuts, without a store behind them. */
class NearCopiesTest {
  private static final int BUDGET = 32 << 20;

  private record Fetched(Object unpack, int weight) implements Packed<Object> {}

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Backend heap =
      new HeapStoreProvider()
          .open(new BackendContext("heap", Map.of(), BUDGET, getClass().getClassLoader(), threads));
  private final NearCopies<String, Object> copies =
      new NearCopies<>(heap, "c", new Copier("c", CopyPlans.sharing(List.of())), threads);
  private final long start = NearClock.SYSTEM.now();
  private final long later = start + HOURS.toNanos(1);
  private final NearLease lease = new NearLease(later);

  private long now = start;
  private final Shortcuts<String, Object> timed = new Shortcuts<>(() -> now);

  @AfterEach
  void close() {
    copies.close();
    heap.close();
    threads.shutdownNow();
  }

  @Test
  void aShortcutServesAnEqualKeyUntilItIsDropped() {
    NearCopy<String, Object> old = keep("Aa", "old");
    read(timed, old);
    read(timed, keep("BB", "has the same hash code"));
    assertThat(timed.get(String.valueOf("Aa".toCharArray()))).isEqualTo("old");

    copies.drop("Aa");
    timed.remove("Aa");
    read(timed, old);
    assertThat(timed.get("Aa")).isNull();
    assertThat(timed.get("BB")).isEqualTo("has the same hash code");

    read(timed, keep("Aa", "new"));
    assertThat(timed.get("Aa")).isEqualTo("new");
  }

  @Test
  void aValueThatHasToBeCopiedGetsNone() {
    read(timed, keep("k", new ArrayList<>(List.of(1))));

    assertThat(timed.get("k")).isNull();
  }

  @Test
  void noneOutlastsTheLeaseOrTheLifetimeOfItsCopy() {
    long soon = start + MILLISECONDS.toNanos(500);
    read(timed, keep("first", "v", new NearLease(soon + 1), later));
    read(timed, keep("leased", "v", new NearLease(soon), later));
    read(timed, keep("expiring", "v", lease, soon));

    now = soon;
    assertThat(timed.get("first")).isEqualTo("v");
    assertThat(timed.get("leased")).isNull();
    assertThat(timed.get("expiring")).isNull();
    now++;
    assertThat(timed.get("first")).isNull();
  }

  @Test
  void aLeaseThatEndsEarlyTakesThemAllAtOnce() {
    NearCopy<String, Object> copy = keep("k", "v");
    read(copies.shortcuts, copy);

    lease.end();
    copies.leaseEnded();

    assertThat(copies.shortcuts.get("k")).isNull();
    read(copies.shortcuts, copy);
    assertThat(copies.shortcuts.get("k")).isNull();
  }

  @Test
  void anEvictionTakesThemAllSoThatNoneKeepsItsValueAlive() {
    read(copies.shortcuts, keep("k", "v"));

    IntStream.range(0, 40).forEach(i -> keep("large" + i, "x".repeat(BUDGET / 32)));
    read(copies.shortcuts, keep("other", "v"));

    assertThat(copies.usage().heapBytes()).isLessThanOrEqualTo(BUDGET);
    assertThat(copies.shortcuts.get("k")).isNull();
    assertThat(copies.shortcuts.get("other")).isNull();
  }

  @Test
  void theTableGrowsToItsLimitAndIsThenGivenUpForAWhile() {
    int many = Shortcuts.MOST_KEYS / 2;
    IntStream.range(0, many).forEach(i -> read(timed, keep("k" + i, i)));
    assertThat(IntStream.range(0, many).filter(i -> Objects.equals(timed.get("k" + i), i)).count())
        .isGreaterThan(many * 9L / 10);

    IntStream.range(many, 3 * many).forEach(i -> read(timed, keep("k" + i, i)));
    assertThat(timed.get("k0")).isNull();

    now += Shortcuts.PAUSE_NANOS;
    read(timed, keep("again", "v"));
    assertThat(timed.get("again")).isEqualTo("v");
  }

  @Test
  void onceADropHasReturnedNoFillOrShortcutBringsAnOlderValueBack() {
    var stored = new AtomicInteger();
    var done = new AtomicBoolean();
    Runnable reader =
        () -> {
          while (!done.get()) {
            NearCopy<String, Object> copy = copies.get("k");
            if (copy != null) {
              copies.shortcuts.offer(copy);
            } else {
              Watch watch = copies.beginFill("k");
              copies.keep(entry(stored.get()), terms("k", lease, later), watch);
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
        NearCopy<String, Object> copy = copies.get("k");
        assertThat(copy == null ? version : copy.unpack()).isEqualTo(version);
        assertThat(copies.shortcuts.get("k")).isIn(null, version);
      }
    } finally {
      done.set(true);
      readers.join();
    }
  }

  private NearCopy<String, Object> keep(String key, Object value) {
    return keep(key, value, lease, later);
  }

  private NearCopy<String, Object> keep(String key, Object value, NearLease its, long expiresAt) {
    return copies.keep(entry(value), terms(key, its, expiresAt), copies.beginFill(key));
  }

  /** Only some hits make a shortcut. */
  private static void read(Shortcuts<String, Object> shortcuts, NearCopy<String, Object> copy) {
    for (int i = 0; i < 200 && shortcuts.get(copy.key()) == null; i++) {
      shortcuts.offer(copy);
    }
  }

  private static StoredEntry<Object> entry(Object value) {
    return new StoredEntry<>(new Fetched(value, 0), /* version= */ 1, Expiry.NEVER);
  }

  private static Terms<String> terms(String key, NearLease lease, long expiresAt) {
    return new Terms<>(key, lease, expiresAt, /* fixed= */ false, Expiry.NEVER);
  }
}
