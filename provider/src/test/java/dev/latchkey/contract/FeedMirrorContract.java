package dev.latchkey.contract;

import static dev.latchkey.locking.Change.Type.CREATED;
import static dev.latchkey.locking.Change.Type.EVICTED;
import static dev.latchkey.locking.Change.Type.EXPIRED;
import static dev.latchkey.locking.Change.Type.REMOVED;
import static dev.latchkey.locking.Change.Type.UPDATED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.locking.Change;
import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import javax.cache.management.CacheStatisticsMXBean;
import org.junit.jupiter.api.Test;

/**
 * The feed's whole promise, as a seeded property: under random work from several threads, a mirror
 * that starts from a snapshot and resumes at random ends equal to the cache, or meets a real gap.
 *
 * <p>A listener and the statistics count the changes, apart from the feed. Writers use that count
 * to stay within half the retention of the reader, so a gap is real only if the reader stalled.
 */
abstract class FeedMirrorContract extends FeedTopic {
  private static final int KEPT = 64;
  private static final int SIZE = 20 * KEPT;
  private static final int ROUNDS = 80;

  /** Few keys expire, so that expiry alone cannot outrun the reader. */
  private static final int MORTAL_KEYS = 6;

  /** Tells the writers' values from those that the cache began with. */
  private static final String WRITTEN = "written ";

  private final Set<Change.Type> typesSeen = new HashSet<>();

  private enum Ending {
    EQUAL,
    GAP
  }

  @Test
  void aMirrorEndsEqualToTheCacheOrTheGapWasReal() throws Exception {
    Set<Ending> endings = new HashSet<>();
    for (int seed = 0; seed < (store.movedClock() == null ? 3 : 12); seed++) {
      try {
        endings.add(new Trial(seed).run());
      } catch (AssertionError e) {
        throw new AssertionError("With seed " + seed, e);
      }
    }

    assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    assertThat(typesSeen).contains(CREATED, UPDATED, REMOVED, EXPIRED);
    assertThat(typesSeen.contains(EVICTED)).isEqualTo(store.supportsEviction());
  }

  private final class Trial {
    private final int seed;
    private final Random random;
    private final LockingCache<String, String> cache;
    private final CacheStatisticsMXBean statistics;
    private final AtomicLong heard = new AtomicLong();
    private final Map<String, String> mirror = new HashMap<>();
    private final Duration brief = store.unit().dividedBy(20);
    private ChangeFeed<String, String> feed;

    /** The writers' changes that the reader has had, by key and version. */
    private final Set<String> read = new HashSet<>();

    private volatile long allowed;
    private volatile boolean over;

    Trial(int seed) {
      this.seed = seed;
      random = new Random(seed);
      var settings = strings().setFeedRetention(KEPT).setStatisticsEnabled(true);
      cache = cache(store.supportsEviction() ? settings.setMaximumSize(SIZE) : settings);
      statistics = cache.unwrap(CacheStatisticsMXBean.class);
      cache.putAll(numbered("k", SIZE));
      heard.set(-statistics.getCacheEvictions());
      listen(cache, true, event -> heard.incrementAndGet());
    }

    Ending run() throws Exception {
      feed = cache.changes(FeedStart.snapshot());
      var writers = Call.run(() -> Call.race(3, thread -> write(new Random(31L * seed + thread))));
      try {
        follow();
      } catch (FeedGapException gap) {
        // A snapshot may show a change or two before their turn, which hides that much of the lag.
        eventually("the reader is the retention behind", () -> made() - read.size() > KEPT - 4);
        return Ending.GAP;
      } finally {
        over = true;
        writers.result();
      }
      store.pass(brief.multipliedBy(2));
      eventually(
          "the reader has had every change, and the mirror equals the cache",
          () -> {
            Call.start(() -> drain(feed)).result().forEach(this::accept);
            return read.size() == made() && mirror.equals(contents(cache));
          });
      return Ending.EQUAL;
    }

    /** Of three seeds, one never stalls, one stalls around the retention, and one far beyond. */
    private void follow() throws InterruptedException {
      int stall = List.of(0, random.nextInt(2 * KEPT), 12 * KEPT).get(seed % 3);
      int stallAt = random.nextInt(ROUNDS);
      for (int round = 0; round < ROUNDS || !feed.snapshotComplete(); round++) {
        int target = read.size() + (round == stallAt ? stall : random.nextInt(KEPT / 4));
        allowed = Math.max(target, read.size() + KEPT / 2);
        eventually("the writers get ahead", () -> made() >= target);
        store.pass(brief.dividedBy(5));
        feed.poll(1 + random.nextInt(2 * KEPT), Duration.ZERO).forEach(this::accept);
        if (feed.snapshotComplete() && random.nextInt(4) == 0) {
          feed.close();
          feed = cache.changes(FeedStart.after(feed.position()));
        }
      }
      allowed = 0;
      drain(feed).forEach(this::accept);
    }

    private void accept(Change<String, String> change) {
      apply(change, mirror);
      typesSeen.add(change.type());
      if (change.type() != CREATED || change.value().startsWith(WRITTEN)) {
        read.add(change.key() + "@" + change.version());
      }
    }

    private long made() {
      return heard.get() + statistics.getCacheEvictions();
    }

    private void write(Random dice) throws InterruptedException {
      while (!over) {
        if (made() >= allowed) {
          giveWay();
          continue;
        }
        String key = "k" + dice.nextInt(2 * SIZE);
        String mortal = "mortal" + dice.nextInt(MORTAL_KEYS);
        String value = WRITTEN + dice.nextInt();
        try {
          switch (dice.nextInt(12)) {
            case 0, 1, 2 -> cache.put(key, value);
            case 3 -> cache.remove(key);
            case 4 -> cache.invoke(key, editing(entry -> entry.setValue(value)));
            case 5 -> cache.putAndUnlock(key, value, lock(cache, key));
            case 6 -> cache.withTimeToLive(brief).put(mortal, value);
            case 7 -> cache.lock(dice.nextBoolean() ? key : mortal, brief, Duration.ZERO);
            default -> cache.put("hot", value);
          }
        } catch (EntryLockedException e) {
          giveWay();
        }
      }
    }
  }
}
