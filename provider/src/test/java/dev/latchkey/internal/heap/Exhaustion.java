package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.MovedClock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.cache.CacheManager;

/**
 * Makes calls fail for want of stack or of heap, as its argument says. After each round, the cache
 * must take every kind of call, count what it has, and have told its feed of each change or a gap.
 */
final class Exhaustion {
  private static final Object[] NOTHING = {};
  private static final int KEYS = 40;
  private static final int MAXIMUM_SIZE = 30;
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final MovedClock clock = new MovedClock();
  private final Random random = new Random(1);
  private final LockingCache<Integer, Integer> cache;
  private final LockingCache<Integer, Integer> expiring;
  private Object[] ballast = NOTHING;
  private int errors;

  private Exhaustion(CacheManager manager) {
    var settings = new LatchkeyConfiguration<Integer, Integer>().setMaximumSize(MAXIMUM_SIZE);
    cache =
        LockingCache.of(
            manager.createCache(
                "c", settings.setClock(clock).setBusyTimeout(Duration.ofSeconds(5))));
    expiring = cache.withTimeToLive(MINUTE);
  }

  public static void main(String[] arguments) throws Exception {
    try (CacheManager manager = Fixtures.manager()) {
      var test = new Exhaustion(manager);
      IntStream.range(0, 300).forEach(i -> test.anyCall()); // A class that fails to load stays so.
      boolean stack = arguments[0].equals("stack");
      for (int round = 0; round < (stack ? 150 : 10); round++) {
        test.round(stack ? test::overflowOnAThread : test::fillTheHeap);
      }
      System.out.println(test.errors > 0 ? "in order" : "no call failed");
    }
  }

  private void round(Runnable failingCalls) throws InterruptedException {
    clock.advance(MINUTE); // Ends the locks whose handles were lost.
    IntStream.range(0, KEYS).forEach(key -> cache.put(key, key));
    cache.removeAll();
    assertThat(cache.estimatedSize()).isZero();
    assertThat(Fixtures.figures(cache).getLocksHeld()).isZero();
    IntStream.range(0, KEYS).forEach(key -> cache.put(key, key));
    assertThat(cache).hasSize(MAXIMUM_SIZE);
    Map<Integer, Integer> mirror = entries();

    try (ChangeFeed<Integer, Integer> feed = cache.changes(FeedStart.now())) {
      failingCalls.run();
      assertThat(cache.estimatedSize()).isEqualTo(entries().size());
      for (var changes = feed.poll(1000, Duration.ZERO); !changes.isEmpty(); ) {
        changes.forEach(change -> mirror.compute(change.key(), (key, old) -> change.value()));
        changes = feed.poll(1000, Duration.ZERO);
      }
      assertThat(mirror).isEqualTo(entries());
    } catch (FeedGapException told) {
      // That is the other right answer.
    }
  }

  private Map<Integer, Integer> entries() {
    Map<Integer, Integer> entries = new HashMap<>();
    cache.forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    return entries;
  }

  private void overflowOnAThread() {
    CompletableFuture.supplyAsync(
            this::descend, task -> new Thread(null, task, "overflowing", 150_000).start())
        .join();
  }

  /** Makes a call at each depth on the way back up, and returns how many have worked. */
  @SuppressWarnings("InfiniteRecursion")
  private int descend() {
    int worked = 0;
    try {
      worked = descend();
      if (worked < 20) {
        anyCall();
        worked++;
      }
    } catch (StackOverflowError e) {
      errors++;
    }
    return worked;
  }

  private void fillTheHeap() {
    for (int size = 1 << 14; size >= 16; size /= 32) {
      try {
        while (true) {
          Object[] link = new Object[size];
          link[0] = ballast;
          ballast = link;
        }
      } catch (OutOfMemoryError full) {
        // On with smaller pieces.
      }
    }
    try {
      // The first calls have room. The ballast then grows, until the heap runs out in one of them.
      for (int i = 0; i < 12; i++) {
        ballast = (Object[]) ballast[0];
      }
      while (true) {
        anyCall();
        ballast = new Object[] {ballast, new long[random.nextInt(8)]};
      }
    } catch (OutOfMemoryError e) {
      errors++;
    } finally {
      ballast = NOTHING;
    }
  }

  private void anyCall() {
    int key = random.nextInt(KEYS);
    int value = random.nextInt();
    try {
      switch (random.nextInt(7)) {
        case 0 -> cache.put(key, value);
        case 1 -> expiring.put(key, value);
        case 2 -> cache.remove(key);
        case 3 -> cache.touch(key, MINUTE);
        case 4 -> cache.get(key, absent -> value);
        case 5 ->
            cache.invoke(
                key,
                (entry, none) -> {
                  entry.setValue(value);
                  return null;
                });
        default -> {
          LockedEntry<Integer, Integer> locked = cache.getAndLock(key, MINUTE);
          if (locked != null) {
            cache.putAndUnlock(key, value, locked.handle());
          }
        }
      }
    } catch (EntryLockedException lockOfAFailedCall) {
      // It ends with its lease.
    }
  }
}
