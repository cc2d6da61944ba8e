package dev.latchkey.internal.redis.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.internal.redis.script.ServerMemory.Eviction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerMemoryTest {
  @ParameterizedTest
  @CsvSource({
    "maxmemory:9 maxmemory_policy:noeviction, NONE, 9",
    "maxmemory:0 maxmemory_policy:allkeys-lru, NONE, 0",
    "maxmemory:9 maxmemory_policy:volatile-lfu, KEYS_WITH_TTL, 9",
    "maxmemory:9 maxmemory_policy:allkeys-lru, ANY_KEY, 9",
    "maxmemory_policy:allkeys-lru, ANY_KEY, 0",
    "maxmemory_policy:noeviction, NONE, 0",
    "maxmemory:9 maxmemory_policy:eviction, UNKNOWN, 9",
    "maxmemory:9gb, UNKNOWN, 0",
    "maxmemory:0, UNKNOWN, 0",
    "other:1, UNKNOWN, 0"
  })
  void onlyAPolicyThatIsShownAndKnownCountsAsSafe(String fields, Eviction eviction, long limit) {
    String info = "# Memory used_memory:7 mem_not_counted_for_evict:2 " + fields + " ";

    assertThat(ServerMemory.parse(info.replace(" ", "\r\n")))
        .isEqualTo(new ServerMemory(5, limit, eviction));
  }
}
