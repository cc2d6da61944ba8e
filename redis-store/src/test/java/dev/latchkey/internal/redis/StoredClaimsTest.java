package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** Claims as they are stored, which another release may have written, or may read. */
class StoredClaimsTest extends Managers {
  private final RedisServer redis = RedisServer.shared();
  private final Properties properties = redis.properties();
  private final String state = prefix(properties) + "state";
  private final LockingCache<String, String> cache =
      cache(
          properties,
          Loader.readingThrough(this::loadWhileEmptied).setBusyTimeout(Duration.ofMillis(200)));

  @Test
  void aHoldThatDoesNotSayWhatRunsUnderItIsWaitedFor() {
    plantHold("absent = true");

    assertThatThrownBy(() -> cache.remove("k")).hasMessageContaining("still busy");
    assertThatThrownBy(cache::removeAll).hasMessageContaining("still busy");
  }

  @Test
  void aLoadIsCancelled() {
    plantHold("absent = true, load = true");

    cache.remove("k");

    assertThat(cache.putIfAbsent("k", "v")).isTrue();
  }

  @Test
  void theStampOfAnotherReleasesRemoveAllCancelsALoad() {
    assertThat(cache.get("k")).isEqualTo("loaded");

    assertThat(cache.containsKey("k")).isFalse();
  }

  @Test
  void aHoldHasTheFieldsThatAnotherReleaseReads() {
    String fields =
        """
        local names, name = {}, redis.call('ZRANGE', ARGV[1], 0, 0)[1]
        for field in pairs(cmsgpack.unpack(redis.call('HGET', ARGV[2], 'c:' .. name)).hold) do
          names[#names + 1] = field
        end
        return table.concat(names, ' ')
        """;

    String found =
        cache.invoke(
            "k",
            (entry, arguments) ->
                redis.cli("EVAL", fields, 0, prefix(properties) + "holds", state));

    assertThat(found.split(" ")).contains("id", "owner", "since", "absent");
  }

  /** Leaves the key "k" absent, and held by another JVM for an hour. */
  private void plantHold(String flags) {
    cache.put("k", "v");
    String plant =
        """
        local key = redis.call('ZPOPMIN', ARGV[1] .. 'b:1')[1]
        local now = redis.call('TIME')[1] * 1e6
        local since = redis.call('HGET', ARGV[1] .. 'state', 'version') + 0
        local claim = {holdEnds = now + 36e8, hold = {id = 1, owner = 1, since = since, %s}}
        redis.call('DEL', ARGV[1] .. 'e:' .. key, ARGV[1] .. 'buckets', ARGV[1] .. 'oldest')
        redis.call('HDEL', ARGV[1] .. 'state', 'indexed')
        redis.call('HSET', ARGV[1] .. 'state', 'c:' .. key, cmsgpack.pack(claim))
        return redis.call('ZADD', ARGV[1] .. 'holds', claim.holdEnds, key)
        """;
    assertThat(redis.cli("EVAL", plant.formatted(flags), 0, prefix(properties))).isEqualTo("1");
  }

  private String loadWhileEmptied() {
    redis.cli("HSET", state, "emptied", redis.cli("HINCRBY", state, "version", 1));
    return "loaded";
  }
}
