package dev.latchkey.internal.redis;

import static dev.latchkey.redis.testing.RedisServer.HOST;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.latchkey.locking.FeedStart;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.store.StoreUnavailableException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A near cache that hears nothing, and a server that loses what it knew. */
class NearFaultsTest extends NearCaches {
  private static final String LEASE = "1s";

  private final RedisServer redis = closing(RedisServer.start());
  private final Proxy proxy = closing(new Proxy(redis.port()));
  private final Properties plain = redis.properties();

  NearFaultsTest() throws IOException {}

  @Test
  void aReaderThatIsCutOffDelaysWritesOnceAndThenServesNothing() throws Exception {
    LockingCache<String, String> writer = cache(prepared(plain));
    LockingCache<String, String> reader = readerOf(writer, LEASE, "k", "other", "untouched");
    proxy.stall(true);

    writer.put("k", "new");
    long waits = figures(writer).getNearWaits();
    writer.put("other", "new");

    assertThat(figures(writer).getNearWaits()).isEqualTo(waits);
    assertThat(readWhileStalled(reader, proxy, "k")).isEqualTo("new");
    keepNear(reader, "k");
    assertThat(reader.get("other")).isEqualTo("new");
    assertThat(isHit(reader, "untouched")).isFalse();
  }

  @Test
  void aWriterWhoseServerGoesAwayLetsTheLeaseRunOut() throws Exception {
    Proxy writersWay = closing(new Proxy(redis.port()));
    LockingCache<String, String> observer = cache(prepared(plain));
    LockingCache<String, String> writer = cache(behind(writersWay, plain));
    LockingCache<String, String> reader = readerOf(writer, LEASE, "k");
    proxy.stall(true);

    Future<?> write = threads.submit(() -> writer.put("k", "new"));
    eventually("the server has it", () -> "new".equals(observer.get("k")));
    writersWay.cutOff(true);
    eventually("the write ends", write::isDone);

    assertThat(readWhileStalled(reader, proxy, "k")).isEqualTo("new");
  }

  @Test
  void aNoticeThatIsLostIsRepeated() throws Exception {
    LockingCache<String, String> writer = cache(prepared(plain));
    LockingCache<String, String> reader = readerOf(writer, "1h", "k");
    eventually("both listen", () -> redis.cli("CLIENT", "LIST", "TYPE", "pubsub").contains("\n"));

    redis.cli("CLIENT", "KILL", "TYPE", "pubsub");
    writer.put("k", "new");

    assertThat(reader.get("k")).isEqualTo("new");
  }

  @Test
  void aNoticeBringsItsKeySoThatNothingIsFetched() throws Exception {
    LockingCache<String, String> writer = cache(prepared(plain));
    String key = "two words, \u00ff\u20ac\0\n";
    LockingCache<String, String> reader = readerOf(writer, "1h", key, "untouched");
    eventually("both listen", () -> listeners() == 2);
    redis.cli("ACL", "SETUSER", "default", "-zrange");

    writer.put(key, "new");

    assertThat(isHit(reader, "untouched")).isTrue();
    assertThat(reader.get(key)).isEqualTo("new");
  }

  @Test
  void aNoticeThatFollowsALostOneDoesNotAcknowledgeIt() throws Exception {
    LockingCache<String, String> writer = cache(prepared(plain));
    LockingCache<String, String> reader = readerOf(writer, "1h", "lost", "heard");
    eventually("both listen", () -> listeners() == 2);
    redis.cli("ACL", "SETUSER", "mute", "on", ">secret", "~*", "+@all", "resetchannels");
    String asMute = redis.address().replace("//", "//mute:secret@");
    LockingCache<String, String> mute = cache(with(plain, "store", asMute));
    Future<?> unheard = threads.submit(() -> mute.put("lost", "new"));
    eventually("the server has it", () -> "new".equals(writer.get("lost")));

    writer.put("heard", "new");
    unheard.get();

    assertThat(reader.get("lost")).isEqualTo("new");
    assertThat(reader.get("heard")).isEqualTo("new");
  }

  @Test
  void keysThatAreTooLongOrTooManyForNoticesAreFetched() throws Exception {
    LockingCache<String, String> writer = cache(prepared(plain));
    Map<String, String> entries = entries(0, 40);
    entries.put("long".repeat(500), "v");
    LockingCache<String, String> reader =
        readerOf(writer, "1h", entries.keySet().toArray(String[]::new));

    writer.putAll(entries);
    entries.forEach((key, value) -> assertThat(reader.get(key)).isEqualTo(value));
    writer.removeAll();
    entries.forEach((key, value) -> assertThat(reader.get(key)).isNull());
  }

  @Test
  void withoutAnyNoticesRenewalsCarryTheInvalidations() throws Exception {
    redis.cli("ACL", "SETUSER", "default", "resetchannels");
    LockingCache<String, String> writer = cache(prepared(plain));
    LockingCache<String, String> reader = readerOf(writer, "1h", "k", "untouched");

    writer.put("k", "new");

    assertThat(reader.get("k")).isEqualTo("new");
    assertThat(isHit(reader, "untouched")).isTrue();
  }

  @Test
  void whoeverIsGivenALockOrAChangeReadsNothingOlderThoughTheWriteIsStillWaiting()
      throws Exception {
    LockingCache<String, String> writer = cache(prepared(plain));
    LockingCache<String, String> absent = readerOf(writer, "1h", "locked", "fed");
    LockingCache<String, String> reader = cache(near(plain, "1h"));
    keepNear(reader, "locked");
    keepNear(reader, "fed");
    var feed = closing(reader.changes(FeedStart.now()));
    eventually("all listen", () -> listeners() == 3);
    redis.cli("ACL", "SETUSER", "default", "-publish");
    proxy.stall(true);

    Future<?> first = threads.submit(() -> writer.put("locked", "new"));
    eventually("the server has it", () -> "new".equals(writer.get("locked")));
    try (var locked = reader.getAndLock("locked")) {
      assertThat(reader.get("locked")).isEqualTo(locked.value());
      Future<?> second = threads.submit(() -> writer.put("fed", "new"));
      take(feed, 2);
      assertThat(reader.get("fed")).isEqualTo("new");
      assertThat(second).isNotDone();
      assertThat(first).isNotDone();
      proxy.stall(false);
      absent.close();
      first.get();
      second.get();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"flush", "restart"})
  void afterALossOfDataAWriterThatKnewOfNearCachesWaitsOutALease(String loss) throws Exception {
    LockingCache<String, String> writer = cache(prepared(plain));
    LockingCache<String, String> reader = readerOf(writer, LEASE, "k");
    writer.put("other", "v");
    proxy.stall(true);

    lose(loss);
    eventually("the server is back", () -> !writer.containsKey("k"));
    writer.put("k", "new");

    assertThat(readWhileStalled(reader, proxy, "k")).isEqualTo("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"flush", "restart"})
  void soDoesOneThatStartsAfterwardsWithANearCacheOfItsOwn(String loss) throws Exception {
    LockingCache<String, String> before = cache(prepared(plain));
    LockingCache<String, String> reader = readerOf(before, LEASE, "k");
    before.getCacheManager().close();
    // Or the server's youth alone would make the writer wait.
    eventually("it has run a while", () -> loss.equals("restart") || uptimeSeconds() > 2);
    keepNear(reader, "k");
    proxy.stall(true);

    lose(loss);
    this.<String>cache(near(plain, LEASE)).put("k", "new");

    assertThat(readWhileStalled(reader, proxy, "k")).isEqualTo("new");
  }

  @Test
  void aCacheThatNobodyKeepsNearNeverWaits() throws Exception {
    LockingCache<String, String> writer = cache(with(plain, "near-cache-lease", "1h"));
    writer.put("k", "old");

    lose("flush");
    writer.put("k", "new");

    assertThat(figures(writer).getNearWaits()).isZero();
    assertThat(redis.cli("HKEYS", prefix(plain) + "state")).doesNotContain("near", "sessions");
  }

  @Test
  void afterAFailoverAnyWriterWaitsAndNothingIsReadFromTheOldPrimary() throws Exception {
    RedisServer replica = closing(redis.startReplica());
    LockingCache<String, String> before = cache(prepared(plain));
    before.put("unmarked", "old");
    before.withTags("a").put("k", "old");
    Properties impatient = with(near(behind(proxy, plain), LEASE), "store-timeout", "1s");
    LockingCache<String, String> reader = cache(impatient);
    keepNear(reader, "k");
    LockingCache<String, String> patient = cache(near(behind(proxy, plain), LEASE));
    keepNear(patient, "k");

    replica.cli("REPLICAOF", "NO", "ONE");
    reader.get("unmarked"); // Only the old primary learns of this copy.
    LockingCache<String, String> writer = cache(with(plain, "store", replica.address()));
    writer.put("unmarked", "new");

    Future<String> ridingItOut = threads.submit(() -> patient.get("unmarked"));
    List<Runnable> reads =
        List.of(
            () -> reader.get("unmarked"),
            () -> reader.get("k"),
            () -> reader.containsKey("k"),
            () -> reader.getAll(Set.of("k")),
            () -> reader.getByAnyTag(Set.of("a")),
            () -> reader.invoke("k", (entry, arguments) -> entry.getValue()),
            () -> reader.putIfAbsent("unmarked", "v"),
            () -> reader.replace("absent", "v"),
            () -> reader.getAndLock("absent"),
            () -> reader.iterator().next());
    for (Future<?> read : reads.stream().map(threads::submit).toList()) {
      assertThatThrownBy(read::get)
          .cause()
          .isInstanceOf(StoreUnavailableException.class)
          .hasMessageContaining("still the primary");
    }
    proxy.leadTo(replica.port());
    redis.cli("REPLICAOF", HOST, replica.port());
    assertThat(ridingItOut.get()).isEqualTo("new");
    onceBack(() -> reader.get("unmarked"));
    keepNear(reader, "unmarked");
    assertThat(reader.get("unmarked")).isEqualTo("new");
  }

  @Test
  void aHoldThatTheReplicasDoNotConfirmIsGivenBack() throws Exception {
    RedisServer replica = closing(redis.startReplica());
    Properties holding = with(near(prepared(plain), "100ms"), "hold-lease", "1h");
    LockingCache<String, String> cache = cache(with(holding, "store-timeout", "1s"));
    cache.put("k", "old");
    keepNear(cache, "k");
    replica.freeze();
    eventually("its lease has ended", () -> fails(() -> cache.get("k")));

    assertThatThrownBy(() -> cache.invoke("k", (entry, arguments) -> entry.getValue()))
        .hasMessageContaining("still the primary");

    replica.thaw();
    LockingCache<String, String> other = cache(with(plain, "defaults.busy-timeout", "1s"));
    other.put("k", "new");
    assertThat(other.get("k")).isEqualTo("new");
  }

  @Test
  void aHoldIsRenewedWhileTheReplicasHaveYetToConfirmIt() throws Exception {
    RedisServer replica = closing(redis.startReplica());
    LockingCache<String, String> cache =
        cache(with(near(prepared(plain), "100ms"), "hold-lease", "1s"));
    cache.put("k", "old");
    keepNear(cache, "k");
    replica.freeze();
    Thread.sleep(200); // The near cache's lease ends.

    Future<?> update =
        threads.submit(
            () ->
                cache.invoke(
                    "k",
                    (entry, arguments) -> {
                      entry.setValue(entry.getValue() + " and new");
                      return null;
                    }));
    assertThatThrownBy(() -> update.get(1500, MILLISECONDS)).isInstanceOf(TimeoutException.class);
    replica.thaw();

    update.get();
    assertThat(cache.get("k")).isEqualTo("old and new");
  }

  @Test
  void aWriteToACacheThatIsKeptNearWaitsForTheReplicasAndALoadDoesNot() throws Exception {
    RedisServer replica = closing(redis.startReplica());
    LockingCache<String, String> writer = cache(with(prepared(plain), "store-timeout", "40s"));
    writer.put("k", "old");

    replica.freeze();
    Future<?> write = threads.submit(() -> writer.put("k", "new"));

    assertThat(writer.get("loaded", key -> "v")).isEqualTo("v");
    assertStillWaiting(write);
    replica.thaw();
    write.get();
  }

  @ParameterizedTest
  @ValueSource(strings = {"e:*", "[eb]:*", "[eb]*"})
  void anEntryThatTheServerHasEvictedIsInvalidatedThoughItsMarkIsGone(String lost)
      throws Exception {
    LockingCache<String, String> writer = cache(prepared(plain));
    LockingCache<String, String> reader = readerOf(writer, "1h", "k", "other");
    proxy.stall(true);

    evict(lost);
    assertWaitsFor(proxy, () -> writer.put("k", "new"));

    assertThat(reader.get("k")).isEqualTo("new");
    assertThat(writer.replace("other", "new")).isFalse();
    assertThat(reader.get("other")).isNull();
  }

  @Test
  void invalidationsThatTheServerHasEvictedCountAsOneOfEverything() throws Exception {
    LockingCache<String, String> writer = cache(prepared(plain));
    LockingCache<String, String> reader = readerOf(writer, "1h", "k");
    proxy.stall(true);
    Future<?> first = threads.submit(() -> writer.remove("k"));
    eventually("the server has removed it", () -> !writer.containsKey("k"));

    evict("invalidations");
    assertWaitsFor(proxy, () -> writer.remove("k"));

    assertThat(reader.get("k")).isNull();
    first.get();
  }

  @Test
  void aWriteThatFailedDropsTheCopyHereAtOnceAndElsewhereOnRecovery() throws Exception {
    LockingCache<String, String> other = cache(near(prepared(plain), "1h"));
    LockingCache<String, String> failing = readerOf(other, "1h", "k");
    keepNear(other, "k");

    proxy.cutOff(true);
    assertThatThrownBy(() -> failing.put("k", "new")).isInstanceOf(StoreUnavailableException.class);

    assertThatThrownBy(() -> failing.get("k")).isInstanceOf(StoreUnavailableException.class);
    proxy.cutOff(false);
    eventually("the other has dropped it", () -> other.get("k") == null);
    assertThat(onceBack(() -> failing.containsKey("k"))).isFalse();
  }

  /** Returns a reader behind the proxy, which has those keys near with the value "old". */
  private LockingCache<String, String> readerOf(
      LockingCache<String, String> writer, String lease, String... keys) throws Exception {
    LockingCache<String, String> reader = cache(near(behind(proxy, plain), lease));
    for (String key : keys) {
      writer.put(key, "old");
      keepNear(reader, key);
    }
    return reader;
  }

  private void lose(String how) {
    if (how.equals("flush")) {
      redis.cli("FLUSHALL");
    } else {
      redis.restart();
    }
  }

  private void evict(String pattern) {
    String script = "return redis.call('DEL', unpack(redis.call('KEYS', ARGV[1])))";
    assertThat(redis.cli("EVAL", script, 0, prefix(plain) + pattern)).matches("[1-9]\\d*");
  }

  private static boolean fails(ThrowingCallable call) {
    return catchThrowable(call) instanceof StoreUnavailableException;
  }

  private long listeners() {
    return redis.cli("CLIENT", "LIST", "TYPE", "pubsub").lines().count();
  }

  private long uptimeSeconds() {
    return Long.parseLong(redis.cli("INFO").replaceAll("(?s).*uptime_in_seconds:(\\d+).*", "$1"));
  }
}
