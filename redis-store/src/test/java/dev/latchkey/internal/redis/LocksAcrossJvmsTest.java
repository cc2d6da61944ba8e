package dev.latchkey.internal.redis;

import static dev.latchkey.internal.redis.OtherJvm.open;
import static dev.latchkey.internal.redis.OtherJvm.pause;
import static dev.latchkey.internal.redis.OtherJvm.say;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LocksAcrossJvmsTest extends Managers {
  private static final int THREADS = 4;
  private static final int TRANSFERS = 50;
  private static final int WAITERS = 64;

  private final RedisServer redis = RedisServer.shared();
  private final Properties properties = redis.properties();

  @Test
  void transfersInOppositeOrdersNeitherDeadlockNorLoseMoney() throws Exception {
    LockingCache<String, Long> cache = cache(properties);
    cache.putAll(Map.of("a", 1000L, "b", 1000L));
    OtherJvm other = start(Transfers.class, properties);
    other.expect("ready");

    other.proceed();
    inParallel(THREADS, Transfers.of(cache, "a", "b", 3));
    other.expect("done");

    long moved = (3 - 1) * THREADS * TRANSFERS;
    assertThat(cache.getAll(Set.of("a", "b")))
        .isEqualTo(Map.of("a", 1000 - moved, "b", 1000 + moved));
  }

  static final class Transfers implements OtherJvm.Program {
    static Callable<Void> of(LockingCache<String, Long> cache, String from, String to, int amount) {
      return () -> {
        for (int i = 0; i < TRANSFERS; i++) {
          try (var locked = cache.lockAll(new LinkedHashSet<>(List.of(from, to)), LONG, PATIENCE)) {
            locked.putAllAndUnlock(
                Map.of(
                    from, locked.get(from).value() - amount, to, locked.get(to).value() + amount));
          }
        }
        return null;
      };
    }

    @Override
    public void run() throws Exception {
      Callable<Void> task = of(open(new LatchkeyConfiguration<>()), "b", "a", 1);
      say("ready");
      pause();
      var tasks = Stream.generate(() -> task).limit(THREADS).toList();
      for (Future<Void> done : Executors.newCachedThreadPool().invokeAll(tasks)) {
        done.get();
      }
    }
  }

  @Test
  void aHolderThatIsCutOffHearsOfItBeforeARivalGetsTheLock() throws Exception {
    Proxy proxy = closing(new Proxy(redis.port()));
    // A request that hangs outlasts the lease, so its failure cannot be what tells the holder.
    Properties behindProxy =
        with(with(properties, "store", proxy.address()), "store-timeout", "30s");
    OtherJvm rival = start(Rival.class, with(properties, "instance-name", "rival"));
    rival.expect("ready");
    LockingCache<String, String> cache = cache(behindProxy);
    var locked = cache.lock("k", Duration.ofSeconds(3), Duration.ZERO);
    CompletableFuture<Void> alive = locked.keepAlive();
    rival.proceed();

    proxy.stall(true);
    rival.expect("locked");

    assertThat(alive).isCompletedExceptionally();
    assertThat(alive.handle((done, failure) -> failure).get())
        .isInstanceOf(LockLostException.class);
    proxy.stall(false);
    assertThat(onceBack(() -> cache.locks(2))).map(LockInfo::owner).containsExactly("rival/main");
  }

  static final class Rival implements OtherJvm.Program {
    @Override
    public void run() throws Exception {
      LockingCache<String, String> cache = open(new LatchkeyConfiguration<>());
      say("ready");
      pause();
      cache.lock("k", LONG, PATIENCE);
      say("locked");
    }
  }

  @Test
  void aHolderThatWasToldOfItsLossCanCloseWhileTheServerIsAway() throws Exception {
    RedisServer own = closing(RedisServer.start());
    var locked = this.<String>cache(own.properties()).tryLock("k", Duration.ofSeconds(1));
    CompletableFuture<Void> alive = locked.keepAlive();

    own.kill();

    assertThatThrownBy(alive::get).hasCauseInstanceOf(LockLostException.class);
    assertThatNoException().isThrownBy(locked::close);
  }

  /** Every fourth waiter is in a JVM that is killed, the first among them. */
  @Test
  void waitersAreServedInOrderAlsoWhenSomeAreKilled() throws Exception {
    LockingCache<String, String> cache = cache(properties);
    OtherJvm doomed = start(Waiters.class, properties);
    OtherJvm surviving = start(Waiters.class, properties);
    var first = cache.lock("k", LONG, Duration.ZERO);
    List<Thread> own = new ArrayList<>();
    for (int number = 0; number < WAITERS; number++) {
      if (number % 4 == 3) {
        own.add(Waiters.join(cache, number));
      } else {
        OtherJvm other = number % 4 == 0 ? doomed : surviving;
        other.tell(number);
        other.expect("waiting");
      }
    }

    doomed.close();
    cache.putAndUnlock("k", "served", first.handle());
    own.get(own.size() - 1).join();

    assertThat(cache.get("k"))
        .isEqualTo(
            IntStream.range(0, WAITERS)
                .filter(number -> number % 4 != 0)
                .mapToObj(number -> " " + number)
                .reduce("served", String::concat));
  }

  /** Starts a waiter for each number that it is told. */
  static final class Waiters implements OtherJvm.Program {
    /** A waiter's arrival is known only to within the time that its JVM's requests take. */
    private static final long GAP_MILLIS = 20;

    /** Returns once a thread waits for the lock, under which it will append its number. */
    static Thread join(LockingCache<String, String> cache, int number) throws Exception {
      Thread thread =
          new Thread(
              new FutureTask<>(
                  () -> {
                    var locked = cache.lock("k", LONG, PATIENCE);
                    return cache.putAndUnlock("k", locked.value() + " " + number, locked.handle());
                  }));
      thread.start();
      eventually(
          "it waits",
          () ->
              Stream.of(thread.getStackTrace())
                      .anyMatch(at -> at.getMethodName().matches("sleep|awaitTurn"))
                  && thread.getState() == Thread.State.TIMED_WAITING);
      Thread.sleep(GAP_MILLIS);
      return thread;
    }

    @Override
    public void run() throws Exception {
      LockingCache<String, String> cache = open(new LatchkeyConfiguration<>());
      for (int number = pause(); number >= 0; number = pause()) {
        join(cache, number);
        say("waiting");
      }
    }
  }

  private OtherJvm start(Class<? extends OtherJvm.Program> program, Properties settings)
      throws IOException {
    return closing(new OtherJvm(program, settings));
  }
}
