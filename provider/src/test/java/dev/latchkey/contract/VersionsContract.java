package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Versions rise with every write, and make a write conditional. */
abstract class VersionsContract extends Topic {
  @OnEveryRoute
  void everyWriteGivesANewVersionEvenForAnEqualValue(Route route) {
    var cache = cache(route);
    cache.putIfAbsent("k", "same");
    assertThat(cache.getVersioned("k").version()).isPositive();

    for (Mutation write : Mutation.writes()) {
      long before = cache.getVersioned("k").version();
      write.apply(cache, "k", "same");
      assertThat(cache.getVersioned("k").version()).as("after %s", write).isGreaterThan(before);
    }
  }

  @OnEveryRoute
  void anIteratorsEntryUnwrapsToItsVersionAndDeadline(Route route) {
    var cache = cache(route);
    cache.withTimeToLive(LONG).put("k", "v");

    Object found = cache.iterator().next().unwrap(Versioned.class);

    assertThat(found).isEqualTo(cache.getVersioned("k"));
  }

  @OnEveryRoute
  void readingLockingAndTouchingKeepTheVersion(Route route) {
    var cache = cache(route);
    cache.put("k", "v");
    long version = cache.getVersioned("k").version();

    cache.get("k");
    cache.getAll(Set.of("k"));
    cache.invoke("k", (entry, arguments) -> entry.getValue());
    cache.touch("k", LONG);
    var locked = cache.getAndLock("k");
    cache.renew("k", locked.handle(), LONG);
    cache.unlock("k", locked.handle(), LONG);

    assertThat(locked.version()).isEqualTo(version);
    assertThat(cache.getVersioned("k").version()).isEqualTo(version);
  }

  @OnEveryRoute
  void versionsAndTokensAreOneRisingSequenceAcrossRemoveAndClear(Route route) throws Exception {
    var cache = cache(route);
    List<Long> sequence = new ArrayList<>();

    for (Runnable ending :
        List.<Runnable>of(() -> cache.remove("k"), cache::clear, cache::removeAll)) {
      LockHandle handle = lock(cache, "k");
      sequence.add(handle.fencingToken());
      sequence.add(cache.putAndUnlock("k", "v", handle));
      cache.put("k", "w");
      sequence.add(cache.getVersioned("k").version());
      ending.run();
    }

    assertThat(sequence).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aVersionIsNotReusedAfterExpiry() throws Exception {
    var cache = cache();
    cache.put("k", "v");
    long before = cache.getVersioned("k").version();
    cache.touch("k", units(1));
    pass(2);

    assertThat(cache.putIfAbsent("k", "v")).isTrue();
    assertThat(cache.getVersioned("k").version()).isGreaterThan(before);
  }

  @Test
  void aVersionIsNotReusedAfterEviction() {
    assumeTrue(store.supportsEviction(), "the store refuses maximum-size");
    var cache = cache(strings().setMaximumSize(2));
    Map<String, Long> latest = new HashMap<>();
    int recreated = 0;

    for (int i = 0; i < 100; i++) {
      String key = "k" + i % 10;
      recreated += cache.putIfAbsent(key, "v") && latest.containsKey(key) ? 1 : 0;
      long version = cache.replaceIfVersion(key, versionOf(cache, key), "v").orElse(0);
      if (version != 0) {
        assertThat(version).isGreaterThan(latest.getOrDefault(key, 0L));
        latest.put(key, version);
      }
    }

    assertThat(recreated).isPositive();
  }

  @Test
  void aVersionIsNotReusedByANewCacheOfTheSameName() {
    var cache = cache();
    cache.put("k", "v");
    long before = cache.getVersioned("k").version();
    store.manager().destroyCache(cache.getName());

    var successor = LockingCache.of(store.manager().createCache(cache.getName(), strings()));
    successor.put("k", "v");

    assertThat(successor.getVersioned("k").version()).isGreaterThan(before);
  }

  @OnEveryRoute
  void versionedWritesReturnTheVersionThatTheyStored(Route route) {
    var cache = cache(route);

    assertThat(cache.replaceVersioned("k", "unmet")).isEmpty();
    long added = cache.putIfAbsentVersioned("k", "added").orElseThrow();
    assertThat(cache.putIfAbsentVersioned("k", "unmet")).isEmpty();
    assertThat(cache.getVersioned("k")).isEqualTo(new Versioned<>("added", added, null));

    long replaced = cache.replaceVersioned("k", "replaced").orElseThrow();
    assertThat(cache.getVersioned("k")).isEqualTo(new Versioned<>("replaced", replaced, null));

    long put = cache.putVersioned("k", "put");
    assertThat(cache.getVersioned("k")).isEqualTo(new Versioned<>("put", put, null));
  }

  @OnEveryRoute
  void replaceIfVersionWritesOnlyOverThatVersion(Route route) {
    var cache = cache(route);
    cache.put("k", "first");
    long first = cache.getVersioned("k").version();

    OptionalLong second = cache.replaceIfVersion("k", first, "second");

    assertThat(cache.replaceIfVersion("k", first, "late")).isEmpty();
    assertThat(cache.replaceIfVersion("absent", first, "late")).isEmpty();
    assertThat(cache.getVersioned("k"))
        .isEqualTo(new Versioned<>("second", second.orElseThrow(), null));
    assertThat(cache.getVersioned("absent")).isNull();
  }

  @OnEveryRoute
  void removeIfVersionRemovesOnlyThatVersion(Route route) {
    var cache = cache(route);
    cache.put("k", "v");
    long stale = cache.getVersioned("k").version();
    cache.put("k", "v");
    long current = cache.getVersioned("k").version();

    assertThat(cache.removeIfVersion("k", stale)).isFalse();
    assertThat(cache.removeIfVersion("k", current)).isTrue();
    assertThat(cache.removeIfVersion("k", current)).isFalse();
    assertThat(cache.containsKey("k")).isFalse();
  }

  @OnEveryRoute
  void versionZeroMatchesNothing(Route route) {
    var cache = cache(route);
    cache.put("present", "v");

    for (String key : List.of("present", "absent")) {
      assertThat(cache.replaceIfVersion(key, 0, "w")).isEmpty();
      assertThat(cache.removeIfVersion(key, 0)).isFalse();
    }

    assertThat(contents(cache)).isEqualTo(Map.of("present", "v"));
    assertThat(cache.getIfNewer("present", new Versioned<>("unstored", 0, null)).value())
        .isEqualTo("v");
  }

  @OnEveryRoute
  void getIfNewerReturnsTheKnownEntryThenTheNewOneThenNull(Route route) {
    var cache = cache(route);
    cache.put("k", "first");
    Versioned<String> known = cache.getVersioned("k");
    assertThat(cache.getIfNewer("k", known)).isSameAs(known);

    cache.put("k", "second");
    assertThat(cache.getIfNewer("k", known)).isEqualTo(cache.getVersioned("k"));

    cache.remove("k");
    assertThat(cache.getIfNewer("k", known)).isNull();
  }

  private static long versionOf(LockingCache<String, String> cache, String key) {
    Versioned<String> entry = cache.getVersioned(key);
    return entry == null ? 0 : entry.version();
  }
}
