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

  /** Few keys expire, so that expiry alone cannot outrun the reader. */
  private static final int MORTAL_KEYS = 6;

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

    /** The reader has had at least this many changes. */
    private long read;

    private volatile long allowed;
    private volatile boolean over;

    Trial(int seed) {
      this.seed = seed;
      random = new Random(seed);
      var settings = strings().setFeedRetention(KEPT).setStatisticsEnabled(true);
      cache = cache(store.supportsEviction() ? settings.setMaximumSize(SIZE) : settings);
      statistics = cache.unwrap(CacheStatisticsMXBean.class);
      cache.putAll(numbered("k", SIZE));
      listen(cache, true, event -> heard.incrementAndGet());
    }

    Ending run() throws Exception {
      feed = cache.changes(FeedStart.snapshot());
      var writers = Call.run(() -> Call.race(3, thread -> write(new Random(31L * seed + thread))));
      try {
        follow();
      } catch (FeedGapException gap) {
        eventually("the reader is more than the retention behind", () -> made() - read > KEPT);
        return Ending.GAP;
      } finally {
        over = true;
        writers.result();
      }
      store.pass(brief.multipliedBy(2));
      eventually(
          "the mirror equals the cache",
          () -> {
            Call.start(() -> drain(feed)).result().forEach(change -> apply(change, mirror));
            return mirror.equals(contents(cache));
          });
      return Ending.EQUAL;
    }

    /** Of three seeds, one never stalls, one stalls around the retention, and one far beyond. */
    private void follow() throws InterruptedException {
      int stall = List.of(0, random.nextInt(2 * KEPT), 12 * KEPT).get(seed % 3);
      int stallAt = random.nextInt(100);
      for (int round = 0; round < 100 || !feed.snapshotComplete(); round++) {
        long target = round == stallAt ? read + stall : read + random.nextInt(KEPT / 4);
        allowed = Math.max(target, read + KEPT / 2);
        eventually("the writers get ahead", () -> made() >= target);
        store.pass(brief.dividedBy(5));
        poll(1 + random.nextInt(KEPT));
        if (feed.snapshotComplete() && random.nextInt(4) == 0) {
          feed.close();
          feed = cache.changes(FeedStart.after(feed.position()));
        }
      }
      allowed = 0;
      while (!poll(KEPT)) {
        giveWay();
      }
    }

    /** Returns whether the reader has caught up. */
    private boolean poll(int max) throws InterruptedException {
      long before = made();
      List<Change<String, String>> changes = feed.poll(max, Duration.ZERO);
      for (Change<String, String> change : changes) {
        apply(change, mirror);
        typesSeen.add(change.type());
      }
      read = changes.size() < max ? before : read;
      return changes.size() < max;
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
        String value = "v" + dice.nextInt();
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
