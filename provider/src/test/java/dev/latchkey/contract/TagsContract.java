package dev.latchkey.contract;

import static dev.latchkey.locking.Change.Type.REMOVED;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.latchkey.LockedWrites;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import javax.cache.integration.CacheWriterException;
import org.junit.jupiter.api.Test;

/** Which tags an entry has, and finding and removing entries by them. */
abstract class TagsContract extends Topic {
  @OnEveryRoute
  void everyWriteThroughAViewGivesExactlyItsTags(Route route) throws Exception {
    LockingCache<String, String> cache = cache(route);
    cache.withTags("old").putAll(numbered("k", 9));
    cache.put("plain", "v");
    LockingCache<String, String> view = cache.withTags("a", "b", "a");

    view.put("k0", "new");
    view.putAll(Map.of("k1", "new", "plain", "new"));
    view.getAndPut("k2", "new");
    view.replace("k3", "new");
    view.replace("k4", "v4", "new");
    view.replaceIfVersion("k5", cache.getVersioned("k5").version(), "new");
    view.invoke("k6", editing(entry -> entry.setValue("new")));
    view.putAndUnlock("k7", "new", lock(cache, "k7"));
    view.lockAll(Set.of("k8"), LONG, LONG).putAllAndUnlock(Map.of("k8", "new"));
    view.putIfAbsent("absent", "new");

    assertThat(contents(cache)).hasSize(11).isEqualTo(cache.getByAllTags(Set.of("a", "b")));
    assertThat(contents(cache).keySet())
        .allSatisfy(key -> assertThat(cache.getTags(key)).containsExactlyInAnyOrder("a", "b"));
    assertThat(cache.getByAnyTag(Set.of("old"))).isEmpty();
  }

  @OnEveryRoute
  void anyOtherUpdateKeepsTheTagsAndAnEmptyViewTakesThem(Route route) throws Exception {
    LockingCache<String, String> cache = cache(route);
    cache.withTags("a").putAll(Map.of("k", "v", "bare", "v", "gone", "v"));

    cache.put("k", "1");
    cache.putAll(Map.of("k", "2"));
    cache.invoke("k", editing(entry -> entry.setValue("3")));
    cache.withTimeToLive(LONG).put("k", "4");
    cache.touch("k", LONG);
    cache.withTags("b").putIfAbsent("k", "refused");
    cache.withTags("b").invoke("k", editing(entry -> entry.getValue()));
    cache.putAndUnlock("k", "5", lock(cache, "k"));
    cache.withTags().put("bare", "w");
    cache.remove("gone");
    cache.put("gone", "again");

    assertThat(cache.getByAnyTag(Set.of("a", "b"))).isEqualTo(Map.of("k", "5"));
    assertThat(cache.getTags("k")).containsExactly("a");
    assertThat(List.of("bare", "gone", "absent")).allMatch(key -> cache.getTags(key).isEmpty());
  }

  @Test
  void viewsCombineInEitherOrderAndAnEntryKeepsItsLifetimeWhenItGetsTags() throws Exception {
    LockingCache<String, String> cache = cache();
    Instant start = now();
    cache.withTags("a").withTimeToLive(LONG).put("first", "v");
    cache.withTags("replaced").withTimeToLive(LONG).withTags("a").put("second", "v");
    cache.withTimeToLive(units(2)).put("brief", "v");
    cache.withTags("a").keepingTimeToLive().put("brief", "w");

    assertLifetime(cache.getVersioned("first"), LONG, start);
    assertLifetime(cache.getVersioned("second"), LONG, start);
    assertThat(cache.getTags("second")).containsExactly("a");
    pass(3);
    eventually("the sweep has freed the entry", () -> cache.estimatedSize() == 2);
    assertThat(cache.getByAnyTag(Set.of("a"))).containsOnlyKeys("first", "second");
    cache.put("brief", "again");
    assertThat(cache.getTags("brief")).isEmpty();
  }

  @OnEveryRoute
  void theTaggersTagsFollowTheValueAndThoseGivenStay(Route route) {
    LockingCache<String, String> cache =
        cache(strings(route).setTagger((key, value) -> value.isEmpty() ? Set.of() : Set.of(value)));

    cache.withTags("given", "red").put("k", "red");
    cache.put("k", "green");
    assertThat(cache.getTags("k")).containsExactlyInAnyOrder("given", "red", "green");
    cache.withTags("given").put("k", "green");
    cache.putAll(Map.of("k", "blue", "other", "blue"));
    assertThat(cache.getTags("k")).containsExactlyInAnyOrder("given", "blue");
    cache.invoke("other", editing(entry -> entry.setValue("")));

    assertThat(cache.getTags("other")).isEmpty();
    assertThat(cache.getByAnyTag(Set.of("red", "green"))).isEmpty();
    assertThat(cache.removeByTag("blue")).isOne();
  }

  @Test
  void lookupsAgreeWithAModelOverManyBatches() {
    LockingCache<String, String> cache = cache();
    Map<String, Set<String>> model = new HashMap<>();
    Random random = new Random(15);
    for (int round = 0; round < 12; round++) {
      Set<String> tags = Set.copyOf(random.ints(3, 0, 4).mapToObj(i -> "t" + i).toList());
      Map<String, String> batch =
          random.ints(250, 0, 700).distinct().boxed().collect(toMap(i -> "k" + i, i -> "k" + i));
      cache.withTags(tags.toArray(String[]::new)).putAll(batch);
      batch.keySet().forEach(key -> model.put(key, tags));

      Set<String> wanted = Set.of("t" + round % 4, "t" + (round + 1) % 4);
      assertThat(cache.getByAllTags(wanted))
          .isEqualTo(entries(model, its -> its.containsAll(wanted)));
      assertThat(cache.getByAnyTag(wanted))
          .isEqualTo(entries(model, its -> !Collections.disjoint(its, wanted)));
      if (round % 3 == 2) {
        String tag = "t" + random.nextInt(4);
        Set<String> doomed = entries(model, its -> its.contains(tag)).keySet();
        assertThat(cache.removeByTag(tag)).isEqualTo(doomed.size());
        model.keySet().removeAll(doomed);
      }
    }
    assertThat(contents(cache).keySet()).isEqualTo(model.keySet());
    assertThat(cache.getByAnyTag(Set.of())).isEmpty();
  }

  @Test
  void aTagIsAnyTextAndNeverMatchesAnother() {
    LockingCache<String, String> cache = cache();
    List<String> tags =
        List.of(
            "a",
            "a\0",
            "a\0b",
            "ab",
            "A",
            "{a}",
            "a*",
            "%s",
            " ",
            "=",
            "\u00fe",
            "\u00ff",
            "\ud83d\ude00",
            "\u20ac".repeat(341) + "x");
    tags.forEach(tag -> cache.withTags(tag).put(tag, tag));

    for (String tag : tags) {
      assertThat(cache.getTags(tag)).containsExactly(tag);
      assertThat(cache.getByAnyTag(Set.of(tag))).isEqualTo(Map.of(tag, tag));
      assertThat(cache.removeByTag(tag)).isOne();
    }
  }

  @Test
  void tagsPastTheLimitsAreRefusedBeforeAnythingChanges() {
    var database = new Database<String>();
    LockingCache<String, String> cache =
        cache(writingTo(database).setTagger((key, value) -> Set.of(value)));
    String[] most = IntStream.range(0, 64).mapToObj(i -> "t" + i).toArray(String[]::new);
    cache.withTags(most).put("k", "t0");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> cache.withTags(most).put("k", "one more"))
        .withMessageContainingAll(cache.getName(), "at most 64");
    for (String bad : List.of("", "x".repeat(1025), "\u20ac".repeat(342), "\ud83d")) {
      assertThatIllegalArgumentException().isThrownBy(() -> cache.withTags(bad));
      assertThatIllegalArgumentException().isThrownBy(() -> cache.put("k", bad));
      assertThatIllegalArgumentException().isThrownBy(() -> cache.removeByTag(bad));
      assertThatIllegalArgumentException().isThrownBy(() -> cache.getByAnyTag(Set.of(bad)));
    }
    assertThatNullPointerException().isThrownBy(() -> cache.withTags("a", null));
    assertThatIllegalArgumentException().isThrownBy(() -> cache.getByAllTags(Set.of()));

    assertThat(database.rows).isEqualTo(Map.of("k", "t0"));
    assertThat(cache.getByAllTags(Set.of(most))).isEqualTo(Map.of("k", "t0"));
  }

  @OnEveryRoute
  void removalsAreOrdinaryOnesToListenersAndTheFeed(Route route) throws Exception {
    LockingCache<String, String> cache = cache(route);
    cache.withTags("a").putAll(Map.of("k1", "v1", "k2", "v2"));
    cache.withTags("b").put("stays", "v");
    List<Change<String, String>> heard = heard(cache);

    try (var feed = cache.changes(FeedStart.now())) {
      assertThat(cache.removeByTag("a")).isEqualTo(2);

      assertThat(heard)
          .extracting(Change::type, Change::key, Change::oldValue)
          .containsExactlyInAnyOrder(tuple(REMOVED, "k1", "v1"), tuple(REMOVED, "k2", "v2"));
      assertThat(FeedTopic.drain(feed)).containsExactlyInAnyOrderElementsOf(heard);
    }
    assertThat(cache.removeByTag("a")).isZero();
    assertThat(contents(cache)).containsOnlyKeys("stays");
  }

  @Test
  void anEntryWhoseWriterFailsKeepsItsPlaceAndItsTags() {
    var database =
        new Database<String>() {
          @Override
          public void delete(Object key) {
            if (key.equals("stuck")) {
              throw new IllegalStateException("in use");
            }
            super.delete(key);
          }
        };
    LockingCache<String, String> cache = cache(writingTo(database));
    cache.withTags("a").put("k", "v");
    cache.withTags("b").put("stuck", "v");

    assertThat(cache.removeByTag("a")).isOne();
    assertThatThrownBy(() -> cache.removeByTag("b")).isInstanceOf(CacheWriterException.class);

    assertThat(database.rows).containsOnlyKeys("stuck");
    assertThat(cache.getByAnyTag(Set.of("a", "b"))).containsOnlyKeys("stuck");
  }

  @OnEveryRoute
  void aLockedEntryIsRefusedOnceTheOthersAreRemoved(Route route) throws Exception {
    LockingCache<String, String> cache = cache(route);
    cache.withTags("a").putAll(numbered("k", 5));
    LockHandle handle = lock(cache, "k2");

    assertThatThrownBy(() -> cache.removeByTag("a")).isInstanceOf(EntryLockedException.class);

    assertThat(contents(cache)).containsOnlyKeys("k2");
    cache.unlock("k2", handle);
    assertThat(cache.removeByTag("a")).isOne();
  }

  @Test
  void withBreakLockARemovalEndsTheLock() throws Exception {
    LockingCache<String, String> cache = cache(strings().setLockedWrites(LockedWrites.BREAK_LOCK));
    cache.withTags("a").put("k", "v");
    lock(cache, "k");

    assertThat(cache.removeByTag("a")).isOne();
    assertThat(isLocked(cache, "k")).isFalse();
  }

  @OnEveryRoute
  void aRemovalWaitsForAProcessorAndGoesByTheTagsThatItLeaves(Route route) {
    LockingCache<String, String> cache = cache(route);
    for (LockingCache<String, String> view : List.of(cache, cache.withTags("other"))) {
      cache.withTags("a").put("k", "v");
      Gate gate = gate();
      var processing = Call.run(() -> view.invoke("k", editing(e -> e.setValue(gate.pass("new")))));
      gate.awaitArrival();

      var removing = Call.start(() -> cache.removeByTag("a")).waiting();
      gate.open();
      processing.result();

      assertThat(removing.result()).isEqualTo(view == cache ? 1 : 0);
      assertThat(cache.get("k")).isEqualTo(view == cache ? null : "new");
    }
  }

  @Test
  void theIndexForgetsWhatIsClearedRemovedOrEvicted() {
    assumeTrue(store.supportsEviction());
    LockingCache<String, String> cache = cache(strings().setMaximumSize(32));
    for (Runnable end : List.<Runnable>of(cache::clear, cache::removeAll, () -> {})) {
      cache.withTags("a").putAll(numbered("k", 200));
      assertThat(cache.getByAnyTag(Set.of("a"))).hasSize(32).isEqualTo(contents(cache));
      end.run();
      Map<String, String> tagged = contents(cache);

      numbered("k", 200).keySet().stream()
          .filter(key -> !tagged.containsKey(key))
          .limit(8)
          .forEach(key -> cache.put(key, "plain"));

      assertThat(cache.getByAnyTag(Set.of("a"))).doesNotContainValue("plain");
    }
  }

  private static Map<String, String> entries(
      Map<String, Set<String>> model, Predicate<Set<String>> wanted) {
    return model.keySet().stream()
        .filter(key -> wanted.test(model.get(key)))
        .collect(toMap(key -> key, key -> key));
  }
}
