package dev.latchkey.examples;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import javax.cache.CacheManager;
import javax.cache.Caching;

/** Shows locks, the change feed, versions and leases at work on a few bank accounts. */
public final class Demo {
  private static final List<String> NAMES = List.of("cash", "savings", "rent", "travel");
  private static final int THREADS = 4;
  private static final int TRANSFERS_PER_THREAD = 500;

  private final LockingCache<String, Long> accounts;
  private final PrintStream out;

  private Demo(LockingCache<String, Long> accounts, PrintStream out) {
    this.accounts = accounts;
    this.out = out;
  }

  public static void main(String[] args) throws InterruptedException, ExecutionException {
    try (CacheManager manager = Caching.getCachingProvider().getCacheManager()) {
      run(manager, System.out);
    }
  }

  static void run(CacheManager manager, PrintStream out)
      throws InterruptedException, ExecutionException {
    var configuration = new LatchkeyConfiguration<String, Long>().setEvictable(false);
    var accounts = LockingCache.of(manager.createCache("demo-accounts", configuration));
    NAMES.forEach(name -> accounts.put(name, 1_000L));

    Demo demo = new Demo(accounts, out);
    demo.moveMoney();
    demo.loseARace();
    demo.outstayALease();
    manager.destroyCache(accounts.getName());
  }

  private void moveMoney() throws InterruptedException, ExecutionException {
    long before = total();
    int transfers = THREADS * TRANSFERS_PER_THREAD;
    int retries = 0;
    Auditor auditor = new Auditor();
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try (var feed = accounts.changes(FeedStart.now())) {
      var unused = feed.forwardTo(auditor);
      Callable<Integer> teller = this::makeTransfers;
      for (Future<Integer> result : threads.invokeAll(Collections.nCopies(THREADS, teller))) {
        retries += result.get();
      }
      say("Locks", "%d threads made %d transfers under getAndLock,", THREADS, transfers);
      say("", "retrying %d times. Total before: %d, after: %d.", retries, before, total());
      say("Feed", "A standard listener followed %s.", auditor.report(2 * transfers));
    } finally {
      threads.shutdown();
    }
  }

  private int makeTransfers() {
    Bank bank = new Bank(accounts);
    ThreadLocalRandom random = ThreadLocalRandom.current();
    int retries = 0;
    for (int i = 0; i < TRANSFERS_PER_THREAD; i++) {
      int from = random.nextInt(NAMES.size());
      int to = (from + random.nextInt(1, NAMES.size())) % NAMES.size();
      retries += bank.transfer(NAMES.get(from), NAMES.get(to), random.nextInt(1, 10));
    }
    return retries;
  }

  private void loseARace() {
    Versioned<Long> seen = requireNonNull(accounts.getVersioned("cash"));
    accounts.put("cash", seen.value() + 50);
    say("Versions", "Read %d to add 5, but a rival added 50 first.", seen.value());
    while (accounts.replaceIfVersion("cash", seen.version(), seen.value() + 5).isEmpty()) {
      seen = requireNonNull(accounts.getVersioned("cash"));
      say("", "replaceIfVersion was refused. Read %d and tried again.", seen.value());
    }
    say("", "Both count: the balance is %d.", accounts.get("cash"));
  }

  private void outstayALease() throws InterruptedException {
    try (var slow = accounts.lock("rent", Duration.ofMillis(100), Duration.ZERO);
        var next = accounts.lock("rent", Duration.ofSeconds(5), Duration.ofSeconds(5))) {
      say("Leases", "Token %d outstayed its 100 ms lease,", slow.handle().fencingToken());
      say("", "and token %d took the lock.", next.handle().fencingToken());
      accounts.putAndUnlock("rent", 0L, slow.handle());
      throw new IllegalStateException("A lapsed handle was allowed to write.");
    } catch (LockLostException refused) {
      say("", "The late write was refused: the balance is still %d.", accounts.get("rent"));
    }
  }

  private long total() {
    return NAMES.stream().mapToLong(accounts::get).sum();
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be this module's only use of it.
  private void say(String topic, String format, Object... arguments) {
    out.printf("%-10s%s%n", topic, format.formatted(arguments));
  }
}
