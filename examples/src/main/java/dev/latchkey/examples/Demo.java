package dev.latchkey.examples;

import static dev.latchkey.examples.SecondJvm.ACCOUNT;
import static dev.latchkey.examples.SecondJvm.DEPOSITS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;

/** Shows locks, the change feed, versions and leases at work on a few bank accounts. */
public final class Demo {
  private static final Logger LOG = Logger.getLogger("dev.latchkey");
  private static final List<String> NAMES = List.of("cash", "savings", "rent", "travel");
  private static final int THREADS = 4;
  private static final int TRANSFERS_PER_THREAD = 500;

  private final LockingCache<String, Long> accounts;
  private final PrintStream out;

  private Demo(LockingCache<String, Long> accounts, PrintStream out) {
    this.accounts = accounts;
    this.out = out;
  }

  public static void main(String[] args)
      throws InterruptedException, ExecutionException, IOException {
    LOG.setLevel(Level.SEVERE); // Or the store's warning would repeat the message printed below.
    DemoStore store = new DemoStore();
    try (CacheManager manager = store.openManager()) {
      run(store, manager, System.out);
    } catch (CacheException e) {
      if (!store.isShared()) {
        throw e;
      }
      System.err.println("The demo cannot use latchkey.store. " + e.getMessage());
      System.exit(2);
    }
  }

  private static void run(DemoStore store, CacheManager manager, PrintStream out)
      throws InterruptedException, ExecutionException, IOException {
    // A random name, so that on a shared server this run touches no existing cache.
    var accounts = DemoStore.accounts(manager, "demo-accounts-" + UUID.randomUUID());
    accounts.putAll(NAMES.stream().collect(toMap(name -> name, name -> 1_000L)));
    try (Closeable unused = () -> manager.destroyCache(accounts.getName())) {
      Demo demo = new Demo(accounts, out);
      demo.moveMoney();
      demo.loseARace();
      demo.outstayALease();
      if (store.isShared()) {
        demo.contendWithASecondJvm(store);
      }
    }
  }

  private void moveMoney() throws InterruptedException, ExecutionException {
    long before = total();
    int transfers = THREADS * TRANSFERS_PER_THREAD;
    var figures = accounts.unwrap(LatchkeyCacheMXBean.class);
    BalanceAuditor auditor = new BalanceAuditor();
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try (var feed = accounts.changes(FeedStart.now())) {
      var unused = feed.forwardTo(auditor);
      Callable<@Nullable Void> teller = this::makeTransfers;
      for (Future<@Nullable Void> result :
          threads.invokeAll(Collections.nCopies(THREADS, teller))) {
        result.get();
      }
      say("Locks", "%d threads made %d transfers under lockAll,", THREADS, transfers);
      say(
          "",
          "waiting %d times. Total before: %d, after: %d.",
          figures.getLockWaits(),
          before,
          total());
      say("Feed", "A standard listener followed %s.", auditor.report(2 * transfers));
    } finally {
      threads.shutdown();
    }
  }

  private @Nullable Void makeTransfers() throws InterruptedException {
    Bank bank = new Bank(accounts);
    ThreadLocalRandom random = ThreadLocalRandom.current();
    for (int i = 0; i < TRANSFERS_PER_THREAD; i++) {
      int from = random.nextInt(NAMES.size());
      int to = (from + random.nextInt(1, NAMES.size())) % NAMES.size();
      bank.transfer(NAMES.get(from), NAMES.get(to), random.nextInt(1, 10));
    }
    return null;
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

  private void contendWithASecondJvm(DemoStore store) throws InterruptedException, IOException {
    try (var first = accounts.lock(ACCOUNT, Duration.ofMinutes(2), Duration.ZERO);
        var second = new SecondJvm(store, accounts.getName())) {
      long pid = ProcessHandle.current().pid();
      say("Two JVMs", "Process %d locked %s at %d,", pid, ACCOUNT, requireNonNull(first.value()));
      say("", "and process %d %s.", second.pid(), second.nextReport());
      accounts.unlock(ACCOUNT, first.handle());
      int waits = new Bank(accounts).depositOneByOne(ACCOUNT, DEPOSITS);
      say("", "Each then made %d deposits of 1 under the lock,", DEPOSITS);
      say("", "waiting for the other %d and %s times.", waits, second.nextReport());
      say("", "All count: the balance is %d.", accounts.get(ACCOUNT));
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
