package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.script.StoredFormat;
import dev.latchkey.locking.LoadTicket;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

/** What tags leave on a server, and what happens when that evicts or fills up. */
class StoredTagsTest extends Managers {
  private static final String DELETE_ENTRIES =
      "for _, name in ipairs(redis.call('KEYS', '*:e:*')) do redis.call('DEL', name) end";

  private final RedisServer redis = closing(RedisServer.start());
  private final Properties properties = redis.properties();
  private final String tags = prefix(properties) + "tags";

  @Test
  void theIndexIsGoneWithTheLastEntryHoweverThatEnds() throws Exception {
    LockingCache<String, String> cache =
        cache(
            properties,
            new LatchkeyConfiguration<String, String>()
                .setMaximumSize(200)
                .setTagger((key, value) -> value.isEmpty() ? Set.of() : Set.of(key, "all")));
    List<Runnable> ends =
        List.of(
            () -> cache.removeByTag("all"),
            cache::removeAll,
            cache::clear,
            () -> entries(0, 200).keySet().forEach(key -> cache.put(key, "")),
            () -> entries(200, 400).keySet().forEach(key -> cache.put(key, "")),
            () -> cache.withTimeToLive(Duration.ofMillis(1)).putAll(entries(0, 200)),
            () -> redis.cli("EVAL", DELETE_ENTRIES, 0),
            () -> {
              redis.cli("EVAL", DELETE_ENTRIES.replace(":e:*", ":[bde][:u]*"), 0);
              cache.put("has the partition swept", "");
            });
    for (Runnable end : ends) {
      cache.clear();
      cache.putAll(entries(0, 200));
      assertThat(redis.cli("ZCARD", tags)).isEqualTo("600");

      end.run();

      eventually("the tags are gone", () -> redis.cli("EXISTS", tags).equals("0"));
    }
  }

  @Test
  void oneSweepGoesOnUntilNoTagsAreLeftOfEntriesThatWereEvictedWithTheirIndex() throws Exception {
    LockingCache<String, String> cache = cache(properties);
    cache.withTags(entries(0, 64).keySet().toArray(String[]::new)).putAll(entries(0, 100));
    redis.cli("EVAL", DELETE_ENTRIES.replace(":e:*", ":[bde][:u]*"), 0);

    cache.put("has the partition swept", "");

    eventually("the tags are gone", () -> redis.cli("EXISTS", tags).equals("0"));
  }

  @Test
  void aKeyThatTheServerEvictedComesBackWithoutItsTags() {
    LockingCache<String, String> cache = cache(properties);
    cache.withTags("a").putAll(entries(0, 3));
    redis.cli("EVAL", DELETE_ENTRIES, 0);

    cache.putAll(entries(0, 2));

    assertThat(cache.removeByTag("a")).isZero();
    assertThat(cache).hasSize(2);
    assertThat(redis.cli("EXISTS", tags)).isEqualTo("0");
  }

  @Test
  void entriesWhoseTagsTheServerEvictedDoNotOutliveARemoval() {
    redis.cli("CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "allkeys-lru");
    LockingCache<String, String> cache = cache(properties);
    cache.put("plain", "v");
    for (String lost : List.of(tags, prefix(properties) + "state")) {
      cache.withTags("a").putAll(entries(0, 300));
      assertThat(cache.getByAnyTag(Set.of("a"))).hasSize(300);
      redis.cli("DEL", tags, lost);
      cache.withTags("b").put("newer", "v");
      cache.put("k0", "keeps what is lost");

      cache.removeByTag("a");

      assertThat(cache).extracting(entry -> entry.getKey()).containsOnly("plain", "newer");
    }
  }

  @Test
  void stampsAreBoundedAndWhatIsForgottenStillRefusesALoad() {
    LockingCache<String, String> cache = cache(properties);
    String stamps = prefix(properties) + "removals";
    cache.withTags("a").put("first", "v");
    LoadTicket<String> forgotten = cache.withTags("a").beginLoad("forgotten");
    LoadTicket<String> untagged = cache.beginLoad("untagged");
    cache.removeByTag("a");
    String later = "local t = redis.call('TIME') local now = t[1] * 1000000 + t[2] ";
    String flood = "for i = 1, ARGV[1] do redis.call('ZADD', KEYS[1], now, i) end";
    redis.cli("EVAL", later + flood, 1, stamps, StoredFormat.MOST_TAG_STAMPS + 10);

    cache.removeByTag("b");

    assertThat(Integer.parseInt(redis.cli("ZCARD", stamps)))
        .isLessThanOrEqualTo(StoredFormat.MOST_TAG_STAMPS + 1);
    assertThat(Long.parseLong(redis.cli("PTTL", stamps))).isPositive();
    assertThat(forgotten.complete("old")).isFalse();
    assertThat(untagged.complete("v")).isTrue();
    LoadTicket<String> evicted = cache.withTags("c").beginLoad("evicted");
    cache.removeByTag("c");
    redis.cli("DEL", stamps);
    assertThat(evicted.complete("old")).isFalse();
  }

  @Test
  void aFullServerKeepsTakingEntriesThatAreMostlyTags() {
    LockingCache<String, String> cache = cache(properties);
    String[] large = {"a".repeat(1000), "b".repeat(1000), "c".repeat(1000), "d".repeat(1000)};
    cache.withTags(large).put("first", "v");
    redis.cli("CONFIG", "SET", "maxmemory", info("used_memory") + (2 << 20));

    entries(0, 600).forEach(cache.withTags(large)::put);

    assertThat(cache.getTags("k599")).containsExactlyInAnyOrder(large);
    assertThat(cache.removeByTag(large[0])).isBetween(50L, 300L);
  }

  @Test
  void aRemovalFetchesNoValueAndACacheWithoutTagsNeverLooksForThem() {
    LockingCache<String, String> cache = cache(properties);
    cache.put("k", "v");
    cache.get("loaded", key -> "v");
    cache.beginLoad("ticket").complete("v");
    cache.remove("k");
    cache.removeAll();
    assertThat(redis.cli("KEYS", "*tags*")).isEmpty();
    assertThat(redis.cli("INFO", "commandstats")).doesNotContain("zmscore");
    for (int i = 0; i < 10; i++) {
      cache.withTags("a").put("k" + i, "v".repeat(100_000));
    }
    redis.cli("CONFIG", "RESETSTAT");

    assertThat(cache.removeByTag("a")).isEqualTo(10);

    assertThat(info("total_net_output_bytes")).isLessThan(20_000);
  }

  @Test
  void anEntryThatCannotBeDecodedIsAbsentToLookupsButIsRemoved() {
    LockingCache<String, String> cache = cache(properties);
    LockingCache<String, String> keeping =
        cache(properties, new LatchkeyConfiguration<String, String>().setEvictable(false));
    cache.withTags("a").putAll(entries(0, 2));
    redis.cli("EVAL", DELETE_ENTRIES.replace("'DEL', name", "'SETRANGE', name, 19, '\\255'"), 0);

    assertThatThrownBy(() -> keeping.getByAnyTag(Set.of("a"))).isInstanceOf(CacheException.class);
    assertThat(cache.getByAnyTag(Set.of("a"))).isEmpty();
    assertThat(cache.getTags("k0")).isEmpty();
    cache.removeByTag("a");
    assertThat(cache.estimatedSize()).isZero();
  }

  @Test
  void destroyingACacheLeavesNoTrace() {
    LockingCache<String, String> cache = cache(properties);
    cache.withTags("a").putAll(entries(0, 5));
    cache.removeByTag("b");

    cache.getCacheManager().destroyCache("c");

    assertThat(redis.cli("KEYS", "*")).isEmpty();
  }

  private long info(String field) {
    return redis
        .cli("INFO")
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .mapToLong(line -> Long.parseLong(line.substring(field.length() + 1).strip()))
        .findAny()
        .orElseThrow();
  }
}
