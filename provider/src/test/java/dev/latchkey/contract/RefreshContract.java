package dev.latchkey.contract;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LockedWrites;
import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.MethodCache;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.cache.expiry.CreatedExpiryPolicy;
import org.junit.jupiter.api.Test;

/** What {@code refresh-after-write} does. Keys share a wait, to keep real time short. */
abstract class RefreshContract extends Topic {
  private final Queue<Runnable> background = new ArrayDeque<>();
  private final RecordingDatabase database = new RecordingDatabase();

  @Test
  void theFirstReadOfAnOldEntryReloadsItAndOthersGetTheOldValue() throws Exception {
    var cache = withOld(refreshing(), "k");
    Gate gate = gate();
    var first = Call.start(() -> cache.get("k", key -> gate.pass("new")));
    gate.awaitArrival();

    assertThat(cache.get("k", RefreshContract::uncalled)).isEqualTo("old");
    passAge();
    assertThat(cache.get("k", RefreshContract::uncalled)).isEqualTo("old");

    gate.open();
    assertThat(first.result()).isEqualTo("new");
    assertThat(cache.get("k")).isEqualTo("new");
    assertThat(figures(cache).getRefreshes()).isEqualTo(1);
  }

  @Test
  void anEntryIsAsOldAsItsLastWrite() throws Exception {
    var cache = withOld(strings().setRefreshAfterWrite(units(3)), "put", "processed", "read");
    pass(2);
    cache.put("put", "later");
    cache.invoke("processed", editing(entry -> entry.setValue("later")));
    cache.get("read");
    pass(1);

    assertThat(cache.getAll(Set.of("put", "processed", "read"), keys -> each(keys, "new")))
        .isEqualTo(Map.of("put", "later", "processed", "later", "read", "new"));
    assertThat(cache.get("read", RefreshContract::uncalled)).isEqualTo("new");
  }

  @Test
  void aChangeDuringTheReloadDoesNotWaitAndWins() throws Exception {
    var cache =
        withOld(
            refreshing().setLockedWrites(LockedWrites.BREAK_LOCK),
            "put",
            "processed",
            "removed",
            "locked",
            "cleared");

    reloadDespite(cache, "put", key -> cache.put(key, "written"));
    reloadDespite(
        cache, "processed", key -> cache.invoke(key, editing(e -> e.setValue("written"))));
    reloadDespite(cache, "removed", cache::remove);
    reloadDespite(cache, "locked", key -> cache.getAndLock(key, LONG));

    assertThat(contents(cache))
        .isEqualTo(
            Map.of("put", "written", "processed", "written", "locked", "old", "cleared", "old"));
    assertThat(isLocked(cache, "locked")).isTrue();
    reloadDespite(cache, "cleared", key -> cache.clear());
    assertThat(contents(cache)).isEmpty();
    assertThat(figures(cache).getRefreshes() + figures(cache).getRefreshFailures()).isZero();
  }

  @Test
  void aLockedEntryIsRefreshedOnlyAfterItsLock() throws Exception {
    var cache = withOld(refreshing(), "k");
    LockHandle handle = lock(cache, "k");
    assertThat(cache.get("k", RefreshContract::uncalled)).isEqualTo("old");

    cache.unlock("k", handle);
    passAge();
    assertThat(cache.get("k", key -> "new")).isEqualTo("new");
  }

  @Test
  void aFailedReloadLeavesTheOldValueAndEachNextTryWaitsLonger() throws Exception {
    Duration first = Duration.ofMillis(20);
    var cache = withOld(strings().setRefreshAfterWrite(first), "k");
    List<Instant> tries = new ArrayList<>();
    Function<String, String> recovering =
        key -> {
          tries.add(now());
          return tries.size() < 5 ? failing(key) : "new";
        };

    while (cache.get("k", recovering).equals("old")) {
      assertThat(cache.get("k")).isEqualTo("old");
      store.pass(first.dividedBy(5));
    }

    assertThat(tries).hasSize(5);
    for (int i = 0; i < 4; i++) {
      assertThat(Duration.between(tries.get(i), tries.get(i + 1)))
          .isBetween(first.multipliedBy(1 << i).minus(ROUNDING), Duration.ofSeconds(5));
    }
    assertThat(figures(cache).getRefreshFailures()).isEqualTo(4);
  }

  @Test
  void theOldValueIsServedOnlyUntilItExpires() throws Exception {
    var cache = withOld(refreshing().setExpireAfterWrite(units(3)), "k");
    assertThat(cache.get("k", RefreshContract::failing)).isEqualTo("old");

    pass(3);
    assertThatThrownBy(() -> cache.get("k", RefreshContract::failing))
        .hasMessage("The database has no answer for k");
  }

  @Test
  void aLoaderThatHangsKeepsItsTurnOnlyUntilTheBusyTimeout() throws Exception {
    var cache = withOld(refreshing().setBusyTimeout(age()), "k");
    var hanging = new CompletableFuture<String>();
    var started = new CompletableFuture<String>();
    var first = cache.getAsync("k", key -> started.complete(key) ? hanging : null);
    started.get();

    passAge();
    assertThat(cache.get("k", key -> "new")).isEqualTo("new");
    hanging.complete("late");
    assertThat(first).succeedsWithin(PATIENCE).isEqualTo("late");
    assertThat(cache.get("k")).isEqualTo("new");
  }

  @Test
  void listenersHearOfAnUpdateOrARemovalAndTheWriterOfNeither() throws Exception {
    var cache = withOld(writingTo(database).setRefreshAfterWrite(age()), "changed", "gone");
    var heard = heard(cache);

    assertThat(cache.get("changed", key -> "new")).isEqualTo("new");
    assertThat(cache.get("gone", key -> null)).isNull();

    assertThat(heard)
        .extracting(Change::type, Change::key, Change::oldValue)
        .containsExactly(
            tuple(Change.Type.UPDATED, "changed", "old"),
            tuple(Change.Type.REMOVED, "gone", "old"));
    assertThat(contents(cache)).isEqualTo(Map.of("changed", "new"));
    assertThat(database.rows).isEqualTo(Map.of("changed", "old", "gone", "old"));
  }

  @Test
  void aReloadStartsTheLifetimeOfANewEntryUnlessThatWasFixed() throws Exception {
    var created = CreatedExpiryPolicy.factoryOf(javax.cache.expiry.Duration.ONE_HOUR);
    var cache = cache(refreshing().setExpiryPolicyFactory(created));
    cache.put("plain", "old");
    cache.withTimeToLive(LONG.dividedBy(2)).putAll(Map.of("fixed", "old", "viewed", "old"));
    Instant fixed = cache.getVersioned("fixed").expiresAt();
    passAge();
    Instant start = now();

    cache.getAll(Set.of("plain", "fixed"), keys -> each(keys, "new"));
    cache.withTimeToLive(LONG.dividedBy(4)).get("viewed", key -> "new");

    assertThat(contents(cache).values()).containsExactly("new", "new", "new");
    assertLifetime(cache.getVersioned("plain"), LONG, start);
    assertThat(cache.getVersioned("fixed").expiresAt()).isEqualTo(fixed);
    assertLifetime(cache.getVersioned("viewed"), LONG.dividedBy(4), start);
  }

  @Test
  void theBulkAndAsynchronousFormsReloadAndRideOutAFailure() throws Exception {
    var cache = withOld(refreshing(), "a", "b", "gone", "c", "async", "failed", "thrown");
    List<Set<String>> calls = new ArrayList<>();

    assertThat(
            cache.getAll(
                Set.of("a", "b", "gone", "absent"),
                keys -> calls.add(keys) ? each(Set.of("a", "b", "absent"), "new") : null))
        .isEqualTo(each(Set.of("a", "b", "absent"), "new"));
    assertThat(calls).containsExactly(Set.of("absent"), Set.of("a", "b", "gone"));
    assertThat(cache.getAll(Set.of("c"), keys -> Map.of("c", failing("c"))))
        .isEqualTo(Map.of("c", "old"));
    assertThat(cache.getAsync("async", key -> completedFuture("new")).get()).isEqualTo("new");
    assertThat(cache.getAsync("failed", key -> failedFuture(new Exception())).get())
        .isEqualTo("old");
    assertThat(cache.getAsync("thrown", key -> completedFuture(failing(key))).get())
        .isEqualTo("old");

    assertThat(contents(cache)).containsEntry("async", "new").doesNotContainKey("gone");
    assertThat(figures(cache).getRefreshFailures()).isEqualTo(3);
  }

  @Test
  void readThroughReloadsInTheBackgroundAllThatAreDueAtOnce() throws Exception {
    var cache = withOld(readingThrough(), "a", "b", "c", "gone", "unread", "written");
    database.rows.putAll(each(Set.of("a", "b", "c", "unread", "written"), "new"));

    assertThat(List.of(cache.get("a"), cache.get("a"), cache.getVersioned("b").value()))
        .containsOnly("old");
    assertThat(cache.getAll(Set.of("c", "gone", "written")).values()).containsOnly("old");
    cache.put("written", "put");
    assertThat(database.calls).isEmpty();
    runBackground();

    assertThat(database.calls).containsExactly("[a, b, c, gone]");
    assertThat(contents(cache))
        .isEqualTo(Map.of("a", "new", "b", "new", "c", "new", "unread", "old", "written", "put"));
  }

  @Test
  void oneBadKeyDoesNotKeepItsBatchOld() throws Exception {
    var cache = withOld(readingThrough(), "a", "bad", "c");
    database.rows.putAll(each(Set.of("a", "c"), "new"));

    cache.getAll(Set.of("a", "bad", "c"));
    runBackground();

    assertThat(contents(cache)).isEqualTo(Map.of("a", "new", "bad", "old", "c", "new"));
    assertThat(figures(cache).getRefreshFailures()).isEqualTo(1);
  }

  @Test
  void aDatabaseThatIsAwayIsNotAskedForEachKey() throws Exception {
    Set<String> keys = numbered("bad", 20).keySet();
    var cache = withOld(readingThrough(), keys.toArray(String[]::new));

    cache.getAll(keys);
    runBackground();

    assertThat(database.calls).hasSize(4);
    assertThat(contents(cache)).isEqualTo(each(keys, "old"));
    assertThat(figures(cache).getRefreshFailures()).isEqualTo(20);
  }

  @Test
  void manyReadersShareOneReloadOnTheManagersThreads() throws Exception {
    Gate gate = gate();
    var loads = new AtomicInteger();
    var slow =
        new Database<String>() {
          @Override
          public String load(String key) {
            return gate.pass("new " + loads.incrementAndGet());
          }
        };
    var cache = withOld(loadingFrom(slow).setRefreshAfterWrite(age()), "k");

    Runnable reading = () -> numbered("", 50).keySet().forEach(unused -> cache.get("k"));
    CompletableFuture.allOf(
            CompletableFuture.runAsync(reading), CompletableFuture.runAsync(reading))
        .get();
    gate.awaitArrival();
    assertThat(cache.get("k")).isEqualTo("old");
    assertThat(loads).hasValue(1);

    gate.open();
    eventually("the reload is stored", () -> contents(cache).get("k").startsWith("new"));
  }

  @Test
  void aTransactionsReloadWaitsForItsCommitAndNeverUsesAnOlderSnapshot() throws Exception {
    var cache = cache(refreshing());
    MethodCache methods = MethodCache.of(cache);
    var older = new CacheTransaction(System.nanoTime(), /* readOnly= */ true);
    cache.putAll(each(Set.of("committed", "gone", "rolled back", "snapshot"), "old"));
    passAge();
    var committing = new CacheTransaction(System.nanoTime(), /* readOnly= */ false);
    var rollingBack = new CacheTransaction(System.nanoTime(), /* readOnly= */ false);

    assertThat(methods.load("committed", committing, () -> "new", methods::tolerate))
        .isEqualTo("new");
    methods.load("gone", committing, () -> null, methods::tolerate);
    methods.load("rolled back", rollingBack, () -> "uncommitted", methods::tolerate);
    methods.load("snapshot", older, () -> "older", methods::tolerate);
    assertThat(methods.get("committed", committing)).isEqualTo("new");
    assertThat(cache.get("committed", RefreshContract::uncalled)).isEqualTo("old");
    assertThat(cache.get("gone", RefreshContract::uncalled)).isEqualTo("old");
    committing.end(/* committed= */ true);
    rollingBack.end(/* committed= */ false);

    assertThat(contents(cache))
        .isEqualTo(Map.of("committed", "new", "rolled back", "old", "snapshot", "old"));
    passAge();
    eventually("the turn is free", () -> cache.get("rolled back", key -> "new").equals("new"));
  }

  @Test
  void aReloadNeitherOutdatesAnAnnotatedPutNorHidesAnEarlierChange() throws Exception {
    var cache = cache(refreshing());
    MethodCache methods = MethodCache.of(cache);
    long beforeTheWrite = System.nanoTime();
    cache.putAll(each(Set.of("k", "changed"), "old"));
    passAge();
    long beforeTheReload = System.nanoTime();
    cache.getAll(Set.of("k", "changed"), keys -> each(keys, "reloaded"));

    methods.put("k", "put", beforeTheReload, null);
    methods.put("changed", "outdated", beforeTheWrite, null);

    assertThat(contents(cache)).isEqualTo(Map.of("k", "put"));
  }

  @Test
  void anAgeThatNoEntryReachesIsRefused() {
    var settings = strings().setRefreshAfterWrite(LONG);
    assertThatThrownBy(() -> cache(settings.setExpireAfterWrite(LONG)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("refresh-after-write is PT1H, but entries expire after PT1H");
    assertThatThrownBy(() -> cache(settings.setExpireAfterAccess(units(1))))
        .hasMessageContaining("expire after PT1H");
    assertThatThrownBy(() -> settings.setRefreshAfterWrite(Duration.ZERO))
        .hasMessageContaining("must be positive");

    assertThat(cache(settings.setExpireAfterWrite(null)).isClosed()).isFalse();
  }

  private LatchkeyConfiguration<String, String> refreshing() {
    return strings().setRefreshAfterWrite(age());
  }

  private LatchkeyConfiguration<String, String> readingThrough() {
    return loadingFrom(database).setRefreshAfterWrite(age()).setRefreshExecutor(background::add);
  }

  /** Returns a cache in which those keys were put one {@link #age} ago. */
  private LockingCache<String, String> withOld(
      LatchkeyConfiguration<String, String> settings, String... keys) throws InterruptedException {
    var cache = cache(settings);
    cache.putAll(each(Set.of(keys), "old"));
    passAge();
    return cache;
  }

  /** Is less than a unit, since few tests need an entry to stay fresh for any time. */
  private Duration age() {
    return store.unit().dividedBy(5);
  }

  private void passAge() throws InterruptedException {
    store.pass(age().plus(ROUNDING));
  }

  private void runBackground() {
    while (!background.isEmpty()) {
      background.remove().run();
    }
  }

  private static void reloadDespite(
      LockingCache<String, String> cache, String key, Consumer<String> change) {
    Function<String, String> loader =
        same -> {
          CompletableFuture.runAsync(() -> change.accept(key)).join();
          return "reloaded";
        };
    assertThat(cache.get(key, loader)).isEqualTo("reloaded");
  }

  private static String uncalled(String key) {
    throw new AssertionError("No reload of " + key + " was due.");
  }

  private static String failing(String key) {
    throw new IllegalStateException("The database has no answer for " + key);
  }

  private static Map<String, String> each(Set<String> keys, String value) {
    Map<String, String> entries = new HashMap<>();
    keys.forEach(key -> entries.put(key, value));
    return entries;
  }

  private static LatchkeyCacheMXBean figures(LockingCache<?, ?> cache) {
    return cache.unwrap(LatchkeyCacheMXBean.class);
  }

  /** Fails every call that has a key which begins with "bad". */
  private static final class RecordingDatabase extends Database<String> {
    final List<String> calls = new CopyOnWriteArrayList<>();

    @Override
    public String load(String key) {
      return loadAll(List.of(key)).get(key);
    }

    @Override
    public Map<String, String> loadAll(Iterable<? extends String> keys) {
      Set<String> sorted = new TreeSet<>();
      keys.forEach(sorted::add);
      calls.add(sorted.toString());
      sorted.stream().filter(key -> key.startsWith("bad")).forEach(RefreshContract::failing);
      return new HashMap<>(rows);
    }
  }
}
