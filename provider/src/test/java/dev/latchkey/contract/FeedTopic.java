package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.locking.Change;
import dev.latchkey.locking.ChangeFeed;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.cache.Cache;

/** What the tests of the change feed share. */
abstract class FeedTopic extends Topic {
  static final int RETENTION = 16;

  LockingCache<String, String> forgetfulCache() {
    return cache(strings().setFeedRetention(RETENTION));
  }

  /** Makes a forgetful cache forget, even on a store that keeps a little more than it must. */
  static void overflow(Cache<String, String> cache) {
    IntStream.range(0, 20 * RETENTION).forEach(i -> cache.put("k", "overflow" + i));
  }

  /** Returns the rest of the snapshot, if any, and the changes so far. */
  static <V> List<Change<String, V>> drain(ChangeFeed<String, V> feed) throws InterruptedException {
    List<Change<String, V>> changes = new ArrayList<>();
    boolean more = true;
    while (more) {
      more = !feed.snapshotComplete();
      more |= changes.addAll(feed.poll(100, Duration.ZERO));
    }
    return changes;
  }

  static void apply(Change<String, String> change, Map<String, String> mirror) {
    mirror.compute(change.key(), (key, old) -> change.value());
  }

  static void assertGap(ChangeFeed<?, ?> feed, String reason) {
    for (int again = 0; again < 2; again++) {
      assertThatThrownBy(() -> feed.poll(1, Duration.ZERO))
          .isInstanceOf(FeedGapException.class)
          .hasMessageContaining(reason);
    }
  }
}
