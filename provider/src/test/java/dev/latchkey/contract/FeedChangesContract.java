package dev.latchkey.contract;

import static dev.latchkey.locking.Change.Type.CREATED;
import static dev.latchkey.locking.Change.Type.EVICTED;
import static dev.latchkey.locking.Change.Type.EXPIRED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.latchkey.locking.Change;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The feed reports every change once, from now or from a position. */
abstract class FeedChangesContract extends FeedTopic {
  @OnEveryRoute
  void everyCallIsReportedAsListenersHearIt(Route route) throws Exception {
    var cache = cache(route);
    cache.put("before", "unreported");
    cache.remove("before");
    var feed = cache.changes(FeedStart.now());
    var heard = heard(cache);

    for (Mutation mutation : Mutation.values()) {
      cache.put("k", "v");
      mutation.apply(cache, "k", mutation.name());
    }

    var changes = drain(feed);
    assertThat(changes).hasSize(2 * Mutation.values().length).isEqualTo(heard);
    assertChained(changes);
  }

  @Test
  void loadsAndExpiriesAreChangesButReadsLocksAndRefusalsAreNot() throws Exception {
    Database<String> database = new Database<>();
    database.rows.put("k", "loaded");
    var cache = cache(loadingFrom(database));
    var feed = cache.changes(FeedStart.now());

    long version = cache.getVersioned("k").version();
    LockHandle handle = lock(cache, "k");
    assertThatThrownBy(() -> cache.put("k", "refused")).isInstanceOf(EntryLockedException.class);
    cache.unlock("k", handle);
    cache.putIfAbsent("k", "unmet");
    cache.remove("absent");
    assertThat(drain(feed)).containsExactly(new Change<>(CREATED, "k", "loaded", null, version));

    cache.touch("k", units(1));
    pass(2);
    assertThat(feed.poll(10, PATIENCE))
        .singleElement()
        .satisfies(
            change -> {
              assertThat(change)
                  .isEqualTo(new Change<>(EXPIRED, "k", null, "loaded", change.version()));
              assertThat(change.version()).isGreaterThan(version);
            });
  }

  @Test
  void evictionsAreReported() throws Exception {
    assumeTrue(store.supportsEviction(), "the store refuses maximum-size");
    var cache = cache(strings().setMaximumSize(5));
    var feed = cache.changes(FeedStart.now());

    cache.putAll(numbered("k", 30));

    var changes = drain(feed);
    assertChained(changes);
    assertThat(changes)
        .filteredOn(change -> change.type() == EVICTED)
        .hasSize(30 - contents(cache).size())
        .isNotEmpty();
  }

  @Test
  void racingWritersChangesArriveOnceAndInOrderAcrossResumes() throws Exception {
    var cache = cache();
    String position = cache.changes(FeedStart.now()).position();
    var writers =
        Call.run(
            () ->
                Call.race(
                    3,
                    thread ->
                        IntStream.range(0, 200)
                            .forEach(i -> cache.put("k" + i % 7, thread + "/" + i))));

    List<Change<String, String>> changes = new ArrayList<>();
    while (changes.size() < 600) {
      try (var feed = cache.changes(FeedStart.after(position))) {
        var batch = feed.poll(17, PATIENCE);
        assertThat(batch).hasSizeBetween(1, 17);
        changes.addAll(batch);
        position = feed.position();
      }
    }
    writers.result();

    assertThat(drain(cache.changes(FeedStart.after(position)))).isEmpty();
    assertThat(changes).hasSize(600);
    assertChained(changes);
  }

  @Test
  void recordingGoesOnWithNoReaderAndKeepsTheRetentionEvenForOneKey() throws Exception {
    var cache = forgetfulCache();
    cache.changes(FeedStart.now()).close();
    overflow(cache);
    var feed = cache.changes(FeedStart.now());
    feed.close();

    IntStream.range(0, RETENTION).forEach(i -> cache.put("k", "v" + i));

    assertThat(drain(cache.changes(FeedStart.after(feed.position())))).hasSize(RETENTION);
  }

  @Test
  void readersAreIndependentOfEachOtherAndOfTheCachesValues() throws Exception {
    LockingCache<String, List<String>> cache = cache(settings());
    var first = cache.changes(FeedStart.now());
    var second = cache.changes(FeedStart.now());
    cache.put("k", new ArrayList<>(List.of("old")));
    cache.put("k", new ArrayList<>(List.of("new")));

    var update = drain(first).get(1);
    update.value().clear();
    update.oldValue().clear();
    first.close();
    drain(cache.changes(FeedStart.snapshot())).get(0).value().clear();

    assertThat(cache.get("k")).containsExactly("new");
    assertThat(drain(second))
        .extracting(Change::value)
        .containsExactly(List.of("old"), List.of("new"));
  }

  @Test
  void aReaderThatFallsBehindGetsAGapAndNeverSlowsTheWriter() throws Exception {
    var cache = forgetfulCache();
    var feed = cache.changes(FeedStart.now());

    overflow(cache);

    assertGap(feed, "behind");
    assertGap(cache.changes(FeedStart.after(feed.position())), "behind");
  }

  @Test
  void clearIsAGapAfterTheChangesFromBeforeIt() throws Exception {
    var cache = cache();
    var feed = cache.changes(FeedStart.now());
    cache.put("k", "before");
    cache.clear();
    var later = cache.changes(FeedStart.now());
    cache.put("k", "after");

    assertThat(feed.poll(10, Duration.ZERO)).extracting(Change::value).containsExactly("before");
    assertGap(feed, "cleared");
    assertGap(cache.changes(FeedStart.after(feed.position())), "cleared");
    assertThat(drain(later)).extracting(Change::value).containsExactly("after");
  }

  @Test
  void aPositionFromAnotherCacheOrADestroyedOneIsAGap() {
    var cache = cache();
    FeedStart start = FeedStart.after(cache.changes(FeedStart.now()).position());
    var foreign = cache().changes(start);
    assertGap(foreign, "another cache");

    store.manager().destroyCache(cache.getName());
    var successor = LockingCache.of(store.manager().createCache(cache.getName(), strings()));
    assertGap(successor.changes(start), cache.getName());
    assertGap(successor.changes(FeedStart.after(foreign.position())), cache.getName());
  }

  @Test
  void aMalformedPositionIsRefusedButALineEndIsForgiven() throws Exception {
    var cache = cache();
    String position = cache.changes(FeedStart.now()).position();
    cache.put("k", "v");

    for (String bad :
        List.of(
            "",
            "17",
            "not a position",
            position.substring(1),
            position.substring(0, position.length() - 1),
            position + "0")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> cache.changes(FeedStart.after(bad)))
          .withMessageContaining("malformed");
    }
    assertThat(drain(cache.changes(FeedStart.after(position + "\r\n")))).hasSize(1);
  }
}
