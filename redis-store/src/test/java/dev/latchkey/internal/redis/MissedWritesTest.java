package dev.latchkey.internal.redis;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.store.StoreUnavailableException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheWriter;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One manager is cut off from the server while it writes, and another is not. */
class MissedWritesTest extends Managers {
  private final Proxy proxy;
  private final Properties direct = RedisServer.shared().properties();
  private final Properties proxied;
  private final LockingCache<String, String> here;
  private final LockingCache<String, String> there = cache(direct);

  MissedWritesTest() throws IOException {
    proxy = closing(new Proxy(RedisServer.shared().port()));
    proxied = with(direct, "store", proxy.address());
    here = cache(proxied);
  }

  @Test
  void everyKindOfWriteDropsItsKeysAndNoOthers() throws Exception {
    var keys = Set.of("put", "remove", "replace", "putAll", "removeAll", "invoke");
    keys.forEach(key -> there.put(key, "old"));
    var spared = Set.of("untouched", "putIfAbsent", "load");
    spared.forEach(key -> there.put(key, "old"));

    whileCutOff(
        () -> here.put("put", "new"),
        () -> here.remove("remove"),
        () -> here.replace("replace", "new"),
        () -> here.putAll(Map.of("putAll", "new")),
        () -> here.removeAll(Set.of("removeAll")),
        () -> here.invoke("invoke", (entry, arguments) -> null),
        () -> here.putIfAbsent("putIfAbsent", "new"),
        () -> here.get("load", key -> "new"));

    assertThat(onceBack(() -> here.getAll(keys))).isEmpty();
    assertThat(here.getAll(spared)).hasSameSizeAs(spared);
  }

  @Test
  void othersStopSeeingTheEntryThoughItsCacheIsClosedHere() throws Exception {
    there.put("k", "old");

    proxy.cutOff(true);
    assertThatThrownBy(() -> here.remove("k")).isInstanceOf(StoreUnavailableException.class);
    here.close();
    proxy.cutOff(false);

    eventually("the entry is gone", () -> there.get("k") == null);
  }

  @Test
  void aManagerMakesALastTryWhenItCloses() throws Exception {
    there.put("k", "old");

    whileCutOff(() -> here.remove("k"));
    here.getCacheManager().close();

    assertThat(there.get("k")).isNull();
  }

  @Test
  void aPutAfterTheOutageStays() throws Exception {
    whileCutOff(() -> here.remove("k"));

    onceBack(() -> here.putVersioned("k", "new"));
    here.iterator().forEachRemaining(entry -> {}); // Waits until nothing is owed.

    assertThat(there.get("k")).isEqualTo("new");
  }

  @Test
  void aCommitThatIsMissedDropsTheEntryUnderItsHold() throws Exception {
    there.put("k", "old");

    assertThatThrownBy(
            () ->
                here.invoke(
                    "k",
                    (entry, arguments) -> {
                      entry.setValue("new");
                      proxy.cutOff(true);
                      return null;
                    }))
        .isInstanceOf(StoreUnavailableException.class);
    proxy.cutOff(false);

    assertThat(onceBack(() -> here.get("k"))).isNull();
  }

  @Test
  void aMissedClearDropsEverythingButEndsNoLock() throws Exception {
    there.putAll(entries(300, "k"));
    there.put("locked", "old");
    var lock = there.getAndLock("locked", LONG);

    whileCutOff(here::clear);

    assertThat(onceBack(() -> here.get("k299"))).isNull();
    assertThat(there.estimatedSize()).isOne();
    there.putAndUnlock("locked", "the holder's", lock.handle());
    assertThat(there.get("locked")).isEqualTo("the holder's");
  }

  @Test
  void aLockedEntryGoesWhenItsLockEnds() throws Exception {
    there.put("k", "old");
    var lock = there.getAndLock("k", LONG);

    whileCutOff(() -> here.remove("k"));

    assertThat(onceBack(() -> here.get("k"))).isEqualTo("old");
    lock.close();
    assertThat(there.get("k")).isNull();
  }

  @ParameterizedTest
  @CsvSource({"false, old", "true,"})
  void aCommitUnderALockDropsItsEntryOnlyIfAWriterHasRun(boolean withWriter, String after)
      throws Exception {
    ExpiryPolicy policy = mock();
    when(policy.getExpiryForUpdate())
        .thenAnswer(
            betweenHoldAndCommit -> {
              proxy.cutOff(true);
              return null;
            });
    var settings = new LatchkeyConfiguration<String, String>().setExpiryPolicyFactory(() -> policy);
    CacheWriter<String, String> writer = mock();
    var cache =
        cache(
            with(proxied, "hold-lease", "1s"),
            settings.setWriteThrough(withWriter).setCacheWriterFactory(() -> writer));
    there.put("k", "old");
    var locked = cache.lockAll(Set.of("k"), LONG, Duration.ZERO);

    assertThatThrownBy(() -> locked.putAllAndUnlock(Map.of("k", "new")))
        .isInstanceOf(CacheException.class);
    proxy.cutOff(false);

    onceBack(() -> cache.get("k"));
    locked.close();
    assertThat(cache.get("k")).isEqualTo(after);
  }

  @Test
  void whatOthersWereLoadingOrProcessingIsNotKept() throws Exception {
    var ticket = there.beginLoad("ticket");
    there.put("processed", "old");

    there.get("loaded", key -> missRemovalOf(key));
    there.invoke(
        "processed",
        (entry, arguments) -> {
          entry.setValue(entry.getValue() + missRemovalOf("processed"));
          return null;
        });

    assertThat(ticket.complete(missRemovalOf("ticket"))).isFalse();
    assertThat(there.getAll(Set.of("loaded", "processed", "ticket"))).isEmpty();
  }

  @Test
  void beyondItsBoundTheMemoryDropsEverything() throws Exception {
    there.put("untouched", "old");

    whileCutOff(() -> here.putAll(entries(1000, "k".repeat(9000))));

    assertThat(onceBack(() -> here.get("untouched"))).isNull();
  }

  @Test
  void aCacheThatIsNotEvictableLosesNothing() throws Exception {
    var kept =
        here.getCacheManager()
            .createCache("kept", new LatchkeyConfiguration<String, String>().setEvictable(false));
    kept.put("k", "old");

    whileCutOff(() -> kept.put("k", "new"), kept::clear);

    assertThat(onceBack(() -> kept.get("k"))).isEqualTo("old");
  }

  @Test
  void anotherReleasesEntryForTheKeyGoesToo(@TempDir Path folder) throws Exception {
    Release older = closing(new Release(Release.compile(folder, "id"), direct, true));
    Release newer = closing(new Release(Release.compile(folder, "number"), proxied, true));
    older.orders.put(older.key(1), "old");

    whileCutOff(() -> newer.orders.remove(newer.key(1)));

    eventually("the entry is gone", () -> older.orders.get(older.key(1)) == null);
  }

  private String missRemovalOf(String key) {
    whileCutOff(() -> here.remove(key));
    try {
      onceBack(() -> here.get(key));
    } catch (Exception e) {
      throw new AssertionError(e);
    }
    return "outdated";
  }

  private void whileCutOff(ThrowingCallable... calls) {
    proxy.cutOff(true);
    for (ThrowingCallable call : calls) {
      assertThatThrownBy(call).isInstanceOf(CacheException.class);
    }
    proxy.cutOff(false);
  }

  private static Map<String, String> entries(int count, String prefix) {
    return IntStream.range(0, count).boxed().collect(toMap(i -> prefix + i, i -> "old"));
  }
}
