package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.cache.NamespaceTags;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisCluster;
import dev.latchkey.redis.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import javax.cache.expiry.AccessedExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who waits for a near cache, and who does not. The writer has none. */
class NearWritesTest extends NearCaches {
  private final RedisServer redis = RedisServer.shared();
  private final Properties plain = prepared(redis.properties());
  private final Proxy proxy = closing(new Proxy(redis.port()));
  private final LockingCache<String, String> reader = cache(near(behind(proxy, plain), "1h"));
  private final LockingCache<String, String> writer = cache(plain);

  NearWritesTest() throws IOException {}

  @Test
  void everyKindOfChangeWaitsUntilTheCopyIsGone() throws Exception {
    Map<String, Consumer<String>> changes = new LinkedHashMap<>();
    changes.put("put", key -> writer.put(key, "new"));
    changes.put("putAll", key -> writer.putAll(Map.of(key, "new", "other", "new")));
    changes.put("getAndPut", key -> writer.getAndPut(key, "new"));
    changes.put("replace", key -> writer.replace(key, "old", "new"));
    changes.put("remove", writer::remove);
    changes.put("removeAll of keys", key -> writer.removeAll(Set.of(key)));
    changes.put("removeAll", key -> writer.removeAll());
    changes.put("clear", key -> writer.clear());
    changes.put("touch", key -> writer.touch(key, LONG));
    changes.put("unlock", key -> writer.unlock(key, writer.getAndLock(key).handle(), LONG));
    changes.put("commit", key -> writer.putAndUnlock(key, "new", writer.getAndLock(key).handle()));
    changes.put("lockAll", key -> putUnderLockAll(Map.of(key, "new", "other", "new")));
    changes.put(
        "invoke",
        key ->
            writer.invoke(
                key,
                (entry, arguments) -> {
                  entry.setValue("new");
                  return null;
                }));

    for (String key : changes.keySet()) {
      writer.put(key, "old");
      keepNear(reader, key);
      var old = reader.getVersioned(key);

      assertWaitsFor(proxy, () -> changes.get(key).accept(key));

      assertThat(reader.getVersioned(key)).as(key).isNotEqualTo(old);
      assertThat(reader.getVersioned(key)).as(key).isEqualTo(writer.getVersioned(key));
    }
    assertThat(figures(writer).getNearWaits()).isGreaterThanOrEqualTo(changes.size());
    assertThat(figures(writer).getNearWaitNanos()).isPositive();
  }

  @Test
  void aKeyThatNobodyHasNearNeedsNoWaitThoughAnotherIsWaitedFor() throws Exception {
    writer.putAll(Map.of("near", "old", "far", "old"));
    Future<?> first = beginStalledWrite("near", () -> writer.put("near", "new"));
    long waits = figures(writer).getNearWaits();

    writer.put("far", "new");
    writer.put("fresh", "new");
    writer.remove("far");
    writer.remove("absent");
    writer.getAndLock("fresh").close();

    assertThat(figures(writer).getNearWaits()).isEqualTo(waits);
    assertThat(first).isNotDone();
    proxy.stall(false);
    first.get();
  }

  @Test
  void aRemovalThatFindsNothingWaitsForTheOneBeforeIt() throws Exception {
    writer.put("k", "old");
    Future<?> first = beginStalledWrite("k", () -> writer.remove("k"));

    assertStillWaiting(threads.submit(() -> writer.remove("k")));
    assertWaitsFor(proxy, writer::removeAll);

    assertThat(reader.get("k")).isNull();
    first.get();
  }

  @Test
  void aRemovalByTagWaitsAlsoIfItFindsNothingOrItsManagerDoesNotHaveTheCacheOpen()
      throws Exception {
    NamespaceTags stranger = manager(plain).unwrap(NamespaceTags.class);
    for (Runnable removal :
        List.<Runnable>of(
            () -> writer.removeByTag("a"), () -> stranger.evict(Set.of("a"), true, null))) {
      writer.withTags("a").put("k", "old");
      Future<?> first = beginStalledWrite("k", removal);

      assertWaitsFor(proxy, removal);

      assertThat(reader.get("k")).isNull();
      first.get();
    }
  }

  @Test
  void aPutOverAnEntryThatNobodyHasReadWaitsForTheOneBeforeIt() throws Exception {
    writer.put("k", "old");
    Future<?> first = beginStalledWrite("k", () -> writer.put("k", "first"));

    assertWaitsFor(proxy, () -> writer.put("k", "second"));

    assertThat(reader.get("k")).isEqualTo("second");
    first.get();
  }

  @Test
  void aWriteWaitsForTheEvictionBeforeIt() throws Exception {
    var small = cache(plain, new LatchkeyConfiguration<String, String>().setMaximumSize(1));
    writer.put("k", "old");
    Future<?> first = beginStalledWrite("k", () -> small.put("other", "v"));

    assertWaitsFor(proxy, () -> writer.put("k", "new"));

    assertThat(reader.get("k")).isEqualTo("new");
    first.get();
  }

  @Test
  void aReadThatEndsAnEntrysLifeWaitsAndOneThatExtendsItDoesNot() throws Exception {
    var extending = accessed(javax.cache.expiry.Duration.ONE_DAY);
    var ending = accessed(javax.cache.expiry.Duration.ZERO);
    extending.put("k", "v");
    keepNear(reader, "k");
    proxy.stall(true);

    assertThat(extending.get("k")).isEqualTo("v");
    assertWaitsFor(proxy, () -> ending.get("k"));

    assertThat(reader.get("k")).isNull();
  }

  @Test
  void destroyingTheCacheWaitsAndLeavesTheSessionIntact() throws Exception {
    writer.put("k", "old");
    keepNear(reader, "k");

    assertWaitsFor(proxy, () -> writer.getCacheManager().destroyCache("c"));

    assertThat(reader.get("k")).isNull();
    LockingCache<String, String> anew = cache(plain);
    anew.put("k", "old");
    keepNear(reader, "k");
    assertWaitsFor(proxy, () -> anew.put("k", "new"));
    assertThat(reader.get("k")).isEqualTo("new");
  }

  @Test
  void aCleanCloseDelaysNobodyAndDestroyingThenLeavesNothing() throws Exception {
    writer.put("k", "old");
    keepNear(reader, "k");
    long waits = figures(writer).getNearWaits();

    reader.getCacheManager().close();
    writer.put("k", "new");

    assertThat(figures(writer).getNearWaits()).isEqualTo(waits);
    writer.getCacheManager().destroyCache("c");
    assertThat(redis.cli("KEYS", prefix(plain) + "*")).isEmpty();
  }

  @Test
  void getIfNewerGivesNothingOlderThanItWasShownThoughTheWriteIsStillWaiting() throws Exception {
    writer.put("k", "old");
    Future<?> write = beginStalledWrite("k", () -> writer.put("k", "new"));
    var known = writer.getVersioned("k");

    long misses = figures(reader).getNearMisses();
    Future<?> read = threads.submit(() -> reader.getIfNewer("k", known));
    eventually("it has begun", () -> read.isDone() || figures(reader).getNearMisses() > misses);
    proxy.stall(false);

    assertThat(read.get()).isSameAs(known);
    write.get();
  }

  @Test
  void aJvmReadsItsOwnWrites() throws Exception {
    for (int i = 0; i < 200; i++) {
      reader.put("k", "v" + i);
      assertThat(reader.get("k")).isEqualTo("v" + i);
      keepNear(reader, "k");
    }
  }

  @Test
  void aSessionThatFallsFarBehindLosesEverythingAndTheServerKeepsLittle() throws Exception {
    Map<String, String> entries = entries(0, 10_200);
    writer.putAll(entries);
    keepNear(reader, "k0");
    reader.getAll(entries.keySet());
    proxy.stall(true);

    cache(plain, new LatchkeyConfiguration<String, String>().setMaximumSize(1));
    eventually("a sweep has evicted them", () -> figures(writer).getEstimatedSize() == 1);

    assertThat(Long.parseLong(redis.cli("ZCARD", prefix(plain) + "invalidations"))).isLessThan(200);
    assertWaitsFor(proxy, () -> writer.put("k0", "new"));
    assertThat(reader.getAll(Set.of("k0", "k1", "k10100"))).isEqualTo(Map.of("k0", "new"));
  }

  @Test
  void aWriteOfAnotherReleaseWaitsForTheEntriesThatItCannotName(@TempDir Path folder)
      throws Exception {
    prepared(plain, "orders");
    Properties kept = near(behind(proxy, plain), "1h");
    Release older = closing(new Release(Release.compile(folder, "id"), kept, true));
    Release newer = closing(new Release(Release.compile(folder, "number"), plain, true));
    newer.orders.remove(newer.key(1));
    older.orders.put(older.key(1), "old");
    keepNear(older.orders, older.key(1));

    assertWaitsFor(proxy, () -> newer.orders.remove(newer.key(1)));

    assertThat(older.orders.get(older.key(1))).isNull();
  }

  @Test
  void everyPartitionOfAClusterHasItsSession() throws Exception {
    Properties cluster = prepared(RedisServer.properties(RedisCluster.shared().address()));
    LockingCache<String, String> near = cache(near(cluster, "1h"));
    LockingCache<String, String> far = cache(cluster);
    Map<String, String> entries = entries(0, 100);
    far.putAll(entries);
    for (String key : entries.keySet()) {
      keepNear(near, key);
    }

    entries.replaceAll((key, value) -> "new");
    far.putAll(entries);
    assertThat(near.getAll(entries.keySet())).isEqualTo(entries);
    far.clear();
    assertThat(near.getAll(entries.keySet())).isEmpty();
  }

  /** Returns once the key that the stalled reader has near has changed on the server. */
  private Future<?> beginStalledWrite(String key, Runnable write) throws Exception {
    keepNear(reader, key);
    proxy.stall(true);
    Future<?> pending = threads.submit(write);
    eventually("the server has changed it", () -> !"old".equals(writer.get(key)));
    assertThat(isHit(reader, key)).isTrue();
    return pending;
  }

  private void putUnderLockAll(Map<String, String> values) {
    try (var locked = writer.lockAll(values.keySet(), LONG, LONG)) {
      locked.putAllAndUnlock(values);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private LockingCache<String, String> accessed(javax.cache.expiry.Duration lifetime) {
    var settings = new LatchkeyConfiguration<String, String>();
    return cache(plain, settings.setExpiryPolicyFactory(AccessedExpiryPolicy.factoryOf(lifetime)));
  }
}
