package dev.latchkey.contract;

import static dev.latchkey.locking.Change.Type.CREATED;
import static dev.latchkey.locking.Change.Type.EXPIRED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.locking.Change;
import dev.latchkey.locking.FeedGapException;
import dev.latchkey.locking.FeedStart;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.cache.Cache;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A feed that starts from a snapshot ends at the cache's contents. */
abstract class FeedSnapshotsContract extends FeedTopic {
  @Test
  void existingEntriesArriveAsCreationsWithTheirVersions() throws Exception {
    var cache = cache();
    cache.putAll(Map.of("plain", "v", "locked", "w"));
    cache.withTimeToLive(units(1)).put("expired", "v");
    lock(cache, "locked");
    lock(cache, "absent");
    pass(2);
    var feed = cache.changes(FeedStart.snapshot());
    assertThat(feed.snapshotComplete()).isFalse();

    assertThat(drain(feed))
        .filteredOn(change -> change.type() != EXPIRED)
        .containsExactlyInAnyOrder(
            new Change<>(CREATED, "plain", "v", null, cache.getVersioned("plain").version()),
            new Change<>(CREATED, "locked", "w", null, cache.getVersioned("locked").version()));
    assertThat(cache.changes(FeedStart.now()).snapshotComplete()).isTrue();
  }

  @Test
  void theSnapshotOfAnEmptyCacheCompletesWithoutWaiting() {
    var feed = cache().changes(FeedStart.snapshot());

    assertThat(Call.start(() -> feed.poll(10, LONG)).result()).isEmpty();
    assertThat(feed.snapshotComplete()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 1000})
  void aPollerTwiceAsFastAsTheWriterGetsNoGap(int max) throws Exception {
    var cache = forgetfulCache();
    Map<String, String> mirror = new HashMap<>();
    var reader = mirrorWithAWriteForEveryOtherChange(cache, mirror);
    var feed = cache.changes(FeedStart.snapshot());

    while (!feed.snapshotComplete()) {
      feed.poll(max, Duration.ZERO).forEach(reader);
    }

    drain(feed).forEach(change -> apply(change, mirror));
    assertThat(mirror).isEqualTo(contents(cache));
  }

  @Test
  void aListenerTwiceAsFastAsTheWriterGetsNoGap() throws Exception {
    var cache = forgetfulCache();
    Map<String, String> mirror = new ConcurrentHashMap<>();
    var reader = mirrorWithAWriteForEveryOtherChange(cache, mirror);
    var feed = cache.changes(FeedStart.snapshot());

    var done = feed.forEach(reader);
    eventually("the snapshot ends", () -> feed.snapshotComplete() || done.isDone());
    feed.close();
    done.get();

    drain(cache.changes(FeedStart.after(feed.position()))).forEach(change -> apply(change, mirror));
    assertThat(mirror).isEqualTo(contents(cache));
  }

  @Test
  void aPositionFromAnUnfinishedSnapshotIsAGap() throws Exception {
    var cache = cache();
    cache.putAll(numbered("k", 10));
    var feed = cache.changes(FeedStart.snapshot());
    feed.poll(3, Duration.ZERO);

    var resumed = cache.changes(FeedStart.after(feed.position()));

    assertGap(resumed, "unfinished snapshot");
    assertGap(cache.changes(FeedStart.after(resumed.position())), "unfinished snapshot");
  }

  @Test
  void clearDuringASnapshotIsAGap() throws Exception {
    var cache = cache();
    cache.putAll(numbered("k", 10));
    var feed = cache.changes(FeedStart.snapshot());
    feed.poll(3, Duration.ZERO);

    cache.clear();

    assertThatThrownBy(() -> drain(feed)).isInstanceOf(FeedGapException.class);
  }

  /** Fills the cache to twenty times its retention. */
  private static Consumer<Change<String, String>> mirrorWithAWriteForEveryOtherChange(
      Cache<String, String> cache, Map<String, String> mirror) {
    cache.putAll(numbered("k", 20 * RETENTION));
    Random random = new Random(1);
    AtomicInteger seen = new AtomicInteger();
    return change -> {
      apply(change, mirror);
      String key = "k" + random.nextInt(25 * RETENTION);
      switch (seen.incrementAndGet() % 4) {
        case 0 -> cache.remove(key);
        case 2 -> cache.put(key, "w" + seen);
        default -> {}
      }
    };
  }
}
