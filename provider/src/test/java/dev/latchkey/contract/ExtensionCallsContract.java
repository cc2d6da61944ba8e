package dev.latchkey.contract;

import static dev.latchkey.locking.Change.Type.CREATED;
import static dev.latchkey.locking.Change.Type.REMOVED;
import static dev.latchkey.locking.Change.Type.UPDATED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoMoreInteractions;
import static org.mockito.Mockito.when;

import dev.latchkey.locking.Change;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheLoader;
import javax.cache.management.CacheStatisticsMXBean;
import org.junit.jupiter.api.Test;

/** The extension's reads and writes are JCache reads and writes. */
abstract class ExtensionCallsContract extends Topic {
  @Test
  void theyCopyValuesInAndOut() throws Exception {
    LockingCache<String, List<String>> cache = cache(settings());
    List<String> mine = new ArrayList<>(List.of("first"));
    long version = cache.putAndUnlock("k", mine, lock(cache, "k"));
    mine.set(0, "second");
    assertThat(cache.get("k")).containsExactly("first");
    cache.replaceIfVersion("k", version, mine);
    mine.clear();

    cache.getVersioned("k").value().clear();
    cache.getIfNewer("k", new Versioned<>(mine, version, null)).value().clear();
    try (var locked = cache.getAndLock("k")) {
      locked.value().clear();
    }
    cache.lock("k", LONG, Duration.ZERO).value().clear();

    assertThat(cache.get("k")).containsExactly("second");
  }

  @Test
  void byReferenceTheyShareTheValue() throws Exception {
    LockingCache<String, List<String>> cache = cache(settings(Route.BY_REFERENCE));
    List<String> mine = new ArrayList<>();
    cache.putAndUnlock("k", mine, lock(cache, "k"));

    assertThat(cache.getVersioned("k").value()).isSameAs(mine);
    assertThat(cache.getAndLock("k").value()).isSameAs(mine);
  }

  @Test
  void getVersionedAndGetAndLockLoadThroughButLockDoesNot() throws Exception {
    CacheLoader<String, String> loader = mock();
    when(loader.load("a")).thenReturn("loaded a");
    when(loader.load("b")).thenReturn("loaded b");
    var cache = cache(loadingFrom(loader));

    Versioned<String> loaded = cache.getVersioned("a");
    var locked = cache.getAndLock("b", LONG);

    assertThat(cache.replaceIfVersion("a", loaded.version(), loaded.value() + "!")).isPresent();
    assertThat(cache.getVersioned("b"))
        .isEqualTo(new Versioned<>("loaded b", locked.version(), null));
    assertThat(isLocked(cache, "b")).isTrue();
    assertThat(cache.getAndLock("unknown")).isNull();
    assertThat(cache.lock("c", LONG, Duration.ZERO).value()).isNull();
    List.of("a", "b", "unknown").forEach(key -> verify(loader).load(key));
    verifyNoMoreInteractions(loader);
  }

  @Test
  void theyWriteThroughUnlessTheirConditionFails() throws Exception {
    Database<String> database = new Database<>();
    var cache = cache(writingTo(database));

    long first = cache.putAndUnlock("a", "1", lock(cache, "a"));
    assertThat(database.rows).isEqualTo(Map.of("a", "1"));
    long second = cache.replaceIfVersion("a", first, "2").orElseThrow();
    cache.replaceIfVersion("a", first, "stale");
    cache.removeIfVersion("a", first);
    assertThat(database.rows).isEqualTo(Map.of("a", "2"));

    database.rows.put("uncached", "v");
    cache.removeIfVersion("a", second);
    cache.removeAndUnlock("uncached", lock(cache, "uncached"));
    assertThat(database.rows).isEmpty();
  }

  @OnEveryRoute
  void theyFireListenersWithTheirVersions(Route route) throws Exception {
    var cache = cache(route);
    var heard = heard(cache);

    long first = cache.putAndUnlock("k", "1", lock(cache, "k"));
    long second = cache.replaceIfVersion("k", first, "2").orElseThrow();
    cache.removeIfVersion("k", second);
    cache.put("k", "3");
    cache.removeAndUnlock("k", lock(cache, "k"));
    cache.removeAndUnlock("k", lock(cache, "k"));

    assertThat(heard)
        .startsWith(
            new Change<>(CREATED, "k", "1", null, first),
            new Change<>(UPDATED, "k", "2", "1", second));
    assertThat(heard.subList(2, heard.size()))
        .extracting(Change::type, Change::oldValue)
        .containsExactly(tuple(REMOVED, "2"), tuple(CREATED, null), tuple(REMOVED, "3"));
  }

  @Test
  void theyAskTheExpiryPolicyOnceEach() throws Exception {
    ExpiryPolicy policy = mock();
    when(policy.getExpiryForCreation()).thenReturn(Policy.convert(LONG));
    when(policy.getExpiryForUpdate()).thenReturn(Policy.convert(LONG.multipliedBy(2)));
    var cache = cache(strings().setExpiryPolicyFactory(() -> policy));
    Instant start = now();

    long version = cache.putAndUnlock("k", "v", lock(cache, "k"));
    assertLifetime(cache.getVersioned("k"), LONG, start);
    cache.replaceIfVersion("k", version, "w");
    cache.replaceIfVersion("k", version, "stale");
    assertLifetime(cache.getVersioned("k"), LONG.multipliedBy(2), start);
    when(policy.getExpiryForAccess()).thenReturn(Policy.convert(LONG.multipliedBy(3)));
    cache.getAndLock("k").close();
    when(policy.getExpiryForAccess()).thenReturn(null);
    assertLifetime(cache.getVersioned("k"), LONG.multipliedBy(3), start);

    verify(policy).getExpiryForCreation();
    verify(policy).getExpiryForUpdate();
    verify(policy, times(4)).getExpiryForAccess();
  }

  @Test
  void theirReadsRenewAccessExpiry() throws Exception {
    var cache = cache(strings().setExpireAfterAccess(LONG));
    cache.put("k", "v");
    pass(1);

    Instant start = now();
    assertLifetime(cache.getVersioned("k"), LONG, start);
  }

  @OnEveryRoute
  void theyCountInTheStatistics(Route route) throws Exception {
    var cache = cache(strings(route).setStatisticsEnabled(true));
    var statistics = cache.unwrap(CacheStatisticsMXBean.class);
    Supplier<List<Long>> hitsMissesPutsRemovals =
        () ->
            List.of(
                statistics.getCacheHits(),
                statistics.getCacheMisses(),
                statistics.getCachePuts(),
                statistics.getCacheRemovals());

    cache.getVersioned("k");
    cache.getAndLock("k");
    cache.putAndUnlock("k", "v", lock(cache, "k"));
    assertThat(hitsMissesPutsRemovals.get()).containsExactly(0L, 3L, 1L, 0L);

    Versioned<String> known = cache.getVersioned("k");
    cache.getIfNewer("k", known);
    long version = cache.replaceIfVersion("k", known.version(), "w").orElseThrow();
    cache.replaceIfVersion("k", known.version(), "stale");
    assertThat(hitsMissesPutsRemovals.get()).containsExactly(4L, 3L, 2L, 0L);

    cache.removeIfVersion("k", version);
    cache.put("k", "v");
    LockHandle handle = cache.getAndLock("k").handle();
    assertThatThrownBy(() -> cache.put("k", "refused")).isInstanceOf(EntryLockedException.class);
    cache.removeAndUnlock("k", handle);
    assertThat(hitsMissesPutsRemovals.get()).containsExactly(6L, 3L, 3L, 2L);
  }
}
