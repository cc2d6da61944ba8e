package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.MethodCache;
import dev.latchkey.internal.redis.script.StoredFormat;
import dev.latchkey.locking.LoadTicket;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Watches between two managers, and on a server that loses what it knew. */
class WatchesTest extends Managers {
  private final RedisServer redis = closing(RedisServer.start());
  private final Properties properties = redis.properties();
  private final String prefix = prefix(properties);
  private final LockingCache<String, String> cache = cache(properties);
  private final LockingCache<String, String> other = cache(properties);

  @Test
  void anotherManagersRemovalOutdatesWhatBeganJustBeforeItAndNothingAfter() {
    MethodCache methods = MethodCache.of(cache);
    for (int i = 0; i < 300; i++) {
      LoadTicket<String> before = cache.beginLoad("k");
      other.remove("k");
      LoadTicket<String> after = cache.beginLoad("k");
      assertThat(before.complete("outdated")).isFalse();
      assertThat(after.complete("fresh")).isTrue();

      other.remove("k");
      methods.put("k", "put", System.nanoTime(), null);
      assertThat(other.get("k")).isEqualTo("put");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"stamps", "state", "stamps state"})
  void aRemovalStillCountsAfterItsTraceWasLost(String lost) {
    LoadTicket<String> ticket = cache.beginLoad("k");
    other.remove("k");

    for (String name : lost.split(" ", -1)) {
      assertThat(redis.cli("DEL", prefix + name)).isEqualTo("1");
    }
    other.remove("another");

    assertOnlyALaterTicketStores(ticket);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPutStillCountsAfterTheServerEvictedItsEntry(boolean andTheIndex) {
    LoadTicket<String> ticket = cache.beginLoad("k");
    other.put("k", "newer");

    redis.cli("DEL", prefix + "e:Sk", prefix + (andTheIndex ? "b:1" : "nothing"));
    other.put("another", "v");

    assertOnlyALaterTicketStores(ticket);
  }

  @Test
  void aManagerThatOpensTheCacheAfterAFlushDoesNotReviveOthersTickets() {
    LoadTicket<String> ticket = cache.beginLoad("k");
    other.remove("k");

    redis.cli("FLUSHALL");
    cache(properties);

    assertOnlyALaterTicketStores(ticket);
  }

  /** A promoted replica that lacks the last writes looks the same. */
  @Test
  void aTicketDoesNotOutliveARestartFromAnOlderSnapshot() throws Exception {
    redis.cli("SAVE");
    LoadTicket<String> ticket = cache.beginLoad("k");
    other.remove("k");

    redis.restart();
    eventually("the server is back", () -> cache.get("k") == null);

    assertThat(redis.cli("EXISTS", prefix + "state")).isEqualTo("1");
    assertOnlyALaterTicketStores(ticket);
  }

  @Test
  void watchesWorkAgainAtOnceAfterTheServersClockWasSetBack() throws Exception {
    cache.put("another", "v");
    LoadTicket<String> ticket = cache.beginLoad("k");
    long ahead = Long.parseLong(redis.cli("HINCRBY", prefix + "state", "version", 3_600_000_000L));

    assertThat(other.putVersioned("another", "v")).isGreaterThan(ahead);
    Thread.sleep(1);

    assertOnlyALaterTicketStores(ticket);
    LoadTicket<String> next = cache.beginLoad("k");
    other.remove("k");
    Thread.sleep(1);
    assertOnlyALaterTicketStores(next);
  }

  @Test
  void stampsAreBoundedInNumberAndTheOldestStillCounts() {
    LoadTicket<String> ticket = cache.beginLoad("k");
    other.remove("k");

    other.removeAll(
        IntStream.range(0, StoredFormat.MOST_STAMPS + 10)
            .mapToObj(i -> "other" + i)
            .collect(Collectors.toSet()));

    assertThat(redis.cli("ZCARD", prefix + "stamps")).isEqualTo("" + StoredFormat.MOST_STAMPS);
    assertThat(Long.valueOf(redis.cli("TTL", prefix + "stamps"))).isBetween(1L, 300L);
    assertOnlyALaterTicketStores(ticket);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTransactionMayBeginBeforeItsCacheIsOpened(boolean isNew) throws Exception {
    String name = isNew ? "new" : "c";
    Thread.sleep(100); // Without replies from that time, the start of a watch is known roughly.
    var transaction = new CacheTransaction(System.nanoTime(), true);
    var opened = manager(properties).createCache(name, new LatchkeyConfiguration<>());
    MethodCache methods = MethodCache.of(opened);
    opened.remove("removed");

    assertThat(methods.beginLoad("removed", transaction).complete("v")).isFalse();
    assertThat(methods.beginLoad("k", transaction).complete("v")).isTrue();
  }

  private void assertOnlyALaterTicketStores(LoadTicket<String> earlier) {
    assertThat(earlier.complete("outdated")).isFalse();
    assertThat(cache.beginLoad("k").complete("fresh")).isTrue();
  }
}
