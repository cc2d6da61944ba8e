package dev.latchkey.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.cache.CacheManager;
import javax.cache.management.CacheStatisticsMXBean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The samples in the README, and in the pages on locking and on JCache's behaviour. */
class LockingSamplesTest {
  private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
  private final Duration lease = Duration.ofSeconds(15);
  private final Duration maxWait = Duration.ofSeconds(5);
  private final List<String> done = new ArrayList<>();
  private final CacheManager manager = new LatchkeyCachingProvider().getCacheManager();
  private final LockingCache<String, Long> accounts = accounts(manager);

  @AfterEach
  void close() {
    manager.close();
  }

  @Test
  void theReadmesLock() {
    manager.destroyCache("accounts");

    var configuration = new LatchkeyConfiguration<String, Long>().setEvictable(false);
    var accounts = LockingCache.of(manager.createCache("accounts", configuration));
    accounts.put("alice", 100L);
    try (var locked = accounts.getAndLock("alice", Duration.ofSeconds(5))) {
      accounts.putAndUnlock("alice", locked.value() - 10, locked.handle());
    }

    assertThat(accounts.get("alice")).isEqualTo(90);
  }

  @Test
  void aTransfer() throws InterruptedException {
    accounts.putAll(Map.of("alice", 100L, "bob", 0L));

    try (var locked = accounts.lockAll(Set.of("alice", "bob"), lease, maxWait)) {
      long alice = locked.get("alice").value();
      long bob = locked.get("bob").value();
      locked.putAllAndUnlock(Map.of("alice", alice - 10, "bob", bob + 10));
    }

    assertThat(List.of(accounts.get("alice"), accounts.get("bob"))).containsExactly(90L, 10L);
  }

  @Test
  void aLongJobRunsInOneInstanceAndStopsWhenItsLockIsLost() {
    LockingCache<String, Long> jobs = create("jobs");
    Runnable rival = () -> runImport(jobs, List.<Runnable>of(() -> done.add("rival")).iterator());
    Runnable operator = () -> jobs.breakLock("import", jobs.locks(1).get(0).fencingToken());

    runImport(
        jobs, List.of(rival, () -> done.add("first"), operator, () -> done.add("late")).iterator());

    assertThat(done).containsExactly("first");
  }

  @Test
  void anIdempotencyKey() throws InterruptedException {
    LockingCache<String, String> receipts = create("receipts");

    assertThat(pay(receipts, "order-7")).isEqualTo(pay(receipts, "order-7"));
    assertThat(done).containsExactly("order-7");
  }

  @Test
  void aStuckLock() {
    Properties properties = new Properties();
    properties.setProperty("latchkey.instance-name", "web-3");
    try (var named = new LatchkeyCachingProvider().getCacheManager(null, null, properties)) {
      var jobs =
          LockingCache.of(named.createCache("jobs", new LatchkeyConfiguration<String, Long>()));
      assertThat(jobs.tryLock("import", Duration.ofDays(1))).isNotNull();

      for (LockInfo<String> lock : jobs.locks(100)) {
        if (lock.owner().startsWith("web-3/")) {
          jobs.breakLock(lock.key(), lock.fencingToken());
        }
      }

      assertThat(jobs.tryLock("import", lease)).isNotNull();
    }
  }

  @Test
  void invoke() {
    LockingCache<String, Long> visits = create("visits");
    visits.put("home", 4L);

    long count =
        visits.invoke(
            "home",
            (entry, args) -> {
              entry.setValue(entry.exists() ? entry.getValue() + 1 : 1);
              return entry.getValue();
            });

    assertThat(count).isEqualTo(5);
  }

  @Test
  void versions() {
    accounts.put("alice", 100L);

    Versioned<Long> seen;
    do {
      seen = accounts.getVersioned("alice");
    } while (seen != null
        && accounts.replaceIfVersion("alice", seen.version(), seen.value() + 5).isEmpty());

    assertThat(accounts.get("alice")).isEqualTo(105);
  }

  @Test
  void locks() {
    accounts.put("alice", 100L);

    try (var locked = accounts.getAndLock("alice", Duration.ofSeconds(5))) {
      if (locked != null) {
        accounts.putAndUnlock("alice", locked.value() - 10, locked.handle());
      }
    }

    assertThat(accounts.get("alice")).isEqualTo(90);
  }

  @Test
  void fencing() throws InterruptedException {
    LockingCache<String, Long> jobs = create("jobs");
    Reports reports = new Reports();
    long lapsed = jobs.lock("report", Duration.ofSeconds(1), Duration.ZERO).handle().fencingToken();
    assertThatThrownBy(() -> jobs.put("report", 1L)).isInstanceOf(EntryLockedException.class);
    now = now.plusSeconds(1);

    try (var locked = jobs.lock("report", Duration.ofSeconds(30), Duration.ofSeconds(5))) {
      reports.save("All is well.", locked.handle().fencingToken());
    }

    assertThatThrownBy(() -> reports.save("Late.", lapsed))
        .isInstanceOf(IllegalStateException.class);
    assertThat(reports.saved).containsExactly("All is well.");
  }

  @Test
  void lifetimes() {
    LockingCache<String, String> sessions = create("sessions");

    sessions.withTimeToLive(Duration.ofMinutes(5)).put("s1", "alice");
    sessions.touch("s1", Duration.ofMinutes(30));

    now = now.plus(Duration.ofMinutes(29));
    assertThat(sessions.get("s1")).isEqualTo("alice");
    now = now.plus(Duration.ofMinutes(1));
    assertThat(sessions.get("s1")).isNull();
  }

  @Test
  void figures() {
    LockingCache<String, Long> cache = accounts;
    manager.enableStatistics("accounts", true);
    cache.put("alice", 1L);
    assertThat(cache.getAndLock("alice")).isNotNull();

    long hits = cache.unwrap(CacheStatisticsMXBean.class).getCacheHits();
    long held = cache.unwrap(LatchkeyCacheMXBean.class).getLocksHeld();

    assertThat(List.of(hits, held)).containsExactly(1L, 1L);
  }

  private static void runImport(LockingCache<String, Long> jobs, Iterator<Runnable> batches) {
    try (var locked = jobs.tryLock("import", Duration.ofSeconds(30))) {
      if (locked == null) {
        return; // Another instance is at it.
      }
      CompletableFuture<Void> alive = locked.keepAlive();
      while (batches.hasNext() && !alive.isDone()) {
        importBatch(batches.next());
      }
    }
  }

  private static void importBatch(Runnable batch) {
    batch.run();
  }

  private String pay(LockingCache<String, String> receipts, String requestId)
      throws InterruptedException {
    try (var locked = receipts.lock(requestId, lease, maxWait)) {
      if (locked.value() != null) {
        return locked.value();
      }
      String receipt = charge(requestId);
      receipts.withTimeToLive(Duration.ofDays(1)).putAndUnlock(requestId, receipt, locked.handle());
      return receipt;
    }
  }

  private String charge(String requestId) {
    done.add(requestId);
    return "receipt " + done.size();
  }

  private static LockingCache<String, Long> accounts(CacheManager manager) {
    var configuration = new LatchkeyConfiguration<String, Long>().setEvictable(false);
    LockingCache<String, Long> accounts =
        LockingCache.of(manager.createCache("accounts", configuration));
    return accounts;
  }

  private <V> LockingCache<String, V> create(String name) {
    var configuration =
        new LatchkeyConfiguration<String, V>().setEvictable(false).setClock(() -> now);
    return LockingCache.of(manager.createCache(name, configuration));
  }

  private static final class Reports {
    final List<String> saved = new ArrayList<>();
    private long highestToken;

    synchronized void save(String report, long token) {
      if (token < highestToken) {
        throw new IllegalStateException("A later holder of the lock has been here.");
      }
      highestToken = token;
      saved.add(report);
    }
  }
}
