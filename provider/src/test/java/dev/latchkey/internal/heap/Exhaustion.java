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
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import javax.cache.CacheManager;

/**
 * Makes calls fail for want of stack or of heap, as its argument says. After each round, the cache
 * must take every kind of call, count what it has, and know its tags. Two caches take turns. One
 * must have told its feed of each change or a gap. The other has no feed, so that its writes take
 * the shortcuts, and must still refresh every entry.
 */
final class Exhaustion {
  private static final Object[] NOTHING = {};
  private static final int KEYS = 40;
  private static final int MAXIMUM_SIZE = 30;
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final List<String> TAGS = List.of("a", "b");

  private final MovedClock clock = new MovedClock();
  private final Random random = new Random(1);
  private final LockingCache<Integer, Integer> cache;
  private final LockingCache<Integer, Integer> expiring;
  private final boolean hasFeed;
  private Object[] ballast = NOTHING;
  private int errors;

  private Exhaustion(CacheManager manager, boolean hasFeed) {
    var settings = new LatchkeyConfiguration<Integer, Integer>().setMaximumSize(MAXIMUM_SIZE);
    settings.setClock(clock).setBusyTimeout(Duration.ofSeconds(5));
    if (!hasFeed) {
      settings.setRefreshAfterWrite(SECOND);
    }
    this.hasFeed = hasFeed;
    cache = LockingCache.of(manager.createCache("c" + hasFeed, settings));
    expiring = cache.withTimeToLive(MINUTE);
  }

  public static void main(String[] arguments) throws Exception {
    try (CacheManager manager = Fixtures.manager()) {
      var tests = List.of(new Exhaustion(manager, true), new Exhaustion(manager, false));
      tests.forEach(Exhaustion::loadClasses);
      boolean stack = arguments[0].equals("stack");
      for (int round = 0; round < (stack ? 150 : 10); round++) {
        Exhaustion test = tests.get(round % 2);
        test.round(stack ? test::overflowOnAThread : test::fillTheHeap);
      }
      boolean failed = tests.stream().allMatch(test -> test.errors > 0);
      System.out.println(failed ? "in order" : "no call failed");
    }
  }

  /** A class that fails to load stays so. */
  private void loadClasses() {
    for (int i = 0; i < 300; i++) {
      anyCall();
      clock.advance(SECOND);
    }
    cache.put(0, 0);
    clock.advance(SECOND);
    cache.get(0, key -> 1 / key); // A reload that fails is logged.
  }

  private void round(Runnable failingCalls) throws InterruptedException {
    IntStream.range(0, KEYS).forEach(key -> cache.put(key, key));
    cache.removeAll();
    assertThat(cache.estimatedSize()).isZero();
    assertThat(Fixtures.figures(cache).getLocksHeld()).isZero();
    for (int key = 0; key < KEYS; key++) {
      cache.putAndUnlock(key, key, cache.lock(key, MINUTE, Duration.ZERO).handle());
    }
    assertThat(cache).hasSize(MAXIMUM_SIZE);
    clock.advance(SECOND);
    if (hasFeed) {
      followFeedThrough(failingCalls);
    } else {
      failingCalls.run();
    }
    assertThat(cache.estimatedSize()).isEqualTo(entries().size());
    for (String tag : TAGS) {
      assertThat(cache.getByAnyTag(Set.of(tag)).keySet())
          .containsExactlyInAnyOrderElementsOf(
              entries().keySet().stream().filter(key -> cache.getTags(key).contains(tag)).toList());
    }
    clock.advance(MINUTE); // Ends the locks whose handles were lost, and the turns to reload.
    if (!hasFeed) {
      entries().forEach((key, old) -> assertThat(cache.get(key, same -> ~old)).isEqualTo(~old));
    }
  }

  private void followFeedThrough(Runnable failingCalls) throws InterruptedException {
    Map<Integer, Integer> mirror = entries();
    try (ChangeFeed<Integer, Integer> feed = cache.changes(FeedStart.now())) {
      failingCalls.run();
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
    } catch (StackOverflowError | InternalError e) {
      errors++; // The JVM wraps an error that strikes while it links a lambda.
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
    } catch (OutOfMemoryError | InternalError e) {
      errors++;
    } finally {
      ballast = NOTHING;
    }
  }

  private void anyCall() {
    int key = random.nextInt(KEYS);
    int value = random.nextInt();
    try {
      switch (random.nextInt(10)) {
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
        case 6 -> cache.withTags(TAGS.get(value & 1)).put(key, value);
        case 7 -> cache.removeByTag(TAGS.get(value & 1));
        case 8 -> {
          var first = cache.lock(key, MINUTE, Duration.ZERO);
          try {
            cache.lock(key, MINUTE, Duration.ofNanos(1)); // Joins the key's queue, and is refused.
          } finally {
            first.close(); // Not as a resource: the JVM's one error cannot suppress itself.
          }
        }
        default -> {
          LockedEntry<Integer, Integer> locked = cache.getAndLock(key, MINUTE);
          if (locked != null) {
            cache.putAndUnlock(key, value, locked.handle());
          }
        }
      }
    } catch (EntryLockedException lockOfAFailedCall) {
      // It ends with its lease.
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
