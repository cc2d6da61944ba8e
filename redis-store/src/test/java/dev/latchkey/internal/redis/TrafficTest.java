package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.script.StoredFormat;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import javax.cache.integration.CacheWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;

/** How many requests an operation costs, by the server's own count. */
class TrafficTest extends Managers {
  private static final int CALLS = 500;

  /** For sweeps, and for the count itself. */
  private static final int BACKGROUND = 60;

  private final RedisServer redis = closing(RedisServer.start());
  private final LockingCache<String, Long> cache = cache(redis.properties());

  @Test
  void aGetAndAPutAreOneRoundTripAndALockedUpdateIsTwo() {
    LockingCache<String, Long> timed = cache.withTimeToLive(LONG);
    assertRoundTrips(1, i -> timed.put("k" + i, 1L));
    assertRoundTrips(1, i -> assertThat(cache.get("k" + i)).isOne());
    assertRoundTrips(2, i -> incrementByInvoke(cache, "k" + i));
    assertRoundTrips(
        2,
        i -> {
          try (var locked = cache.getAndLock("k" + i)) {
            cache.putAndUnlock("k" + i, 3L, locked.handle());
          }
        });
  }

  @Test
  void aTicketAddsNoRoundTripAndOnlyAConditionOnAnUnreadEntryDoes() {
    assertRoundTrips(0, i -> cache.beginLoad("k" + i));
    assertRoundTrips(
        2,
        i -> {
          assertThat(cache.get("k" + i)).isNull();
          assertThat(cache.beginLoad("k" + i).complete(1L)).isTrue();
        });
    assertRoundTrips(1, i -> assertThat(cache.putIfAbsent("k" + i, 2L)).isFalse());
    assertRoundTrips(1, i -> assertThat(cache.getAndPut("k" + i, 2L)).isOne());
    assertRoundTrips(1, i -> assertThat(cache.touch("k" + i, LONG)).isTrue());
    assertRoundTrips(2, i -> assertThat(cache.replace("k" + i, 3L)).isTrue());
    assertRoundTrips(2, i -> cache.removeIfVersion("k" + i, cache.getVersioned("k" + i).version()));
    assertRoundTrips(1, i -> cache.remove("k" + i));
  }

  @Test
  void iterationAndClearWorkInBatches() {
    Map<String, Long> entries = new HashMap<>();
    for (long i = 0; i < 20 * StoredFormat.BATCH; i++) {
      entries.put("k" + i, i);
    }
    cache.putAll(entries);

    for (Runnable pass : new Runnable[] {() -> cache.forEach(entry -> {}), cache::clear}) {
      long before = scriptsRun();
      pass.run();
      assertThat(scriptsRun() - before).isBetween(20L, 20L + BACKGROUND);
    }
    assertThat(cache.estimatedSize()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void removeAllFetchesNoValueEvenIfChangesAreRecorded(boolean withWriter) {
    CacheWriter<String, byte[]> writer = mock();
    var settings = new LatchkeyConfiguration<String, byte[]>();
    if (withWriter) {
      settings.setWriteThrough(true).setCacheWriterFactory(() -> writer);
    }
    Properties properties = redis.properties();
    LockingCache<String, byte[]> filling = cache(properties);
    byte[] value = new byte[1 << 20];
    IntStream.range(0, 8).forEach(i -> filling.put("k" + i, value));
    filling.changes(FeedStart.now()).close();
    LockingCache<String, byte[]> emptying = cache(properties, settings);
    doAnswer(call -> call.<Collection<?>>getArgument(0).removeIf(key -> true))
        .when(writer)
        .deleteAll(Mockito.any());
    long before = figure("total_net_output_bytes:(\\d+)");

    emptying.removeAll();

    assertThat(figure("total_net_output_bytes:(\\d+)") - before).isLessThan(value.length);
    assertThat(filling.estimatedSize()).isZero();
  }

  @Test
  void removeAllWorksInBatches() {
    LongStream.range(0, 20 * StoredFormat.BATCH).forEach(i -> cache.put("k" + i, i));
    long before = scriptsRun();

    cache.removeAll();

    assertThat(scriptsRun() - before).isBetween(20L, 20L + BACKGROUND);
    assertThat(cache.estimatedSize()).isZero();
  }

  @Test
  void manyWaitersForALockAskLikeOne() throws Exception {
    int waiters = 30;
    cache.lock("k", LONG, Duration.ZERO);
    long before = scriptsRun();

    inParallel(
        waiters,
        () ->
            assertThatThrownBy(() -> cache.lock("k", LONG, Duration.ofSeconds(2)))
                .isInstanceOf(EntryLockedException.class));

    // Each asks on arriving, on becoming the first in line, and at the end.
    assertThat(scriptsRun() - before).isLessThan(3 * waiters + 2 * BACKGROUND);
  }

  private void assertRoundTrips(int each, IntConsumer operation) {
    long before = figure("total_reads_processed:(\\d+)");
    for (int i = 0; i < CALLS; i++) {
      operation.accept(i);
    }
    assertThat(figure("total_reads_processed:(\\d+)") - before)
        .isBetween((long) each * CALLS, (long) each * CALLS + BACKGROUND);
  }

  private long scriptsRun() {
    return figure("cmdstat_evalsha:calls=(\\d+)");
  }

  private long figure(String pattern) {
    Matcher matcher = Pattern.compile(pattern).matcher(redis.cli("INFO", "all"));
    assertThat(matcher.find()).as(pattern).isTrue();
    return Long.parseLong(matcher.group(1));
  }
}
