package dev.latchkey.contract;

import static dev.latchkey.locking.Change.Type.CREATED;
import static dev.latchkey.locking.Change.Type.UPDATED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.Change;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.cache.Cache;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.MutableEntry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the tests of every topic share: the fixture, caches made from it, and time. */
@Timeout(120)
abstract class Topic {
  /** Names are unique, so that tests that run at once can tell their warnings apart. */
  private static final AtomicInteger CACHES = new AtomicInteger();

  /** A lease, lifetime or wait that no test sees the end of. */
  static final Duration LONG = Duration.ofHours(1);

  /** How long a test waits, in real time, for something that must happen. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  /** How far a store may round a time. */
  static final Duration ROUNDING = Duration.ofMillis(2);

  StoreFixture store;

  private final List<Gate> gates = new ArrayList<>();

  @RegisterExtension
  final BeforeEachCallback openStore =
      test ->
          store =
              test.getRequiredTestInstances()
                  .findInstance(StoreContract.class)
                  .orElseThrow()
                  .newFixture();

  @AfterEach
  void closeStore() {
    Thread.interrupted();
    gates.forEach(Gate::open);
    store.close();
  }

  <V> LatchkeyConfiguration<String, V> settings() {
    return new LatchkeyConfiguration<String, V>().setClock(store.movedClock());
  }

  <V> LatchkeyConfiguration<String, V> settings(Route route) {
    assumeTrue(
        route != Route.BY_REFERENCE || store.supportsStoreByReference(),
        "the store cannot keep references");
    LatchkeyConfiguration<String, V> settings = settings();
    return switch (route) {
      case BY_VALUE -> settings;
      case BY_REFERENCE -> settings.setStoreByValue(false);
      case WRITER -> settings.setWriteThrough(true).setCacheWriterFactory(Database::new);
      case CUSTOM_EXPIRY -> settings.setExpiryPolicyFactory(() -> new Policy(null, null, null));
    };
  }

  LatchkeyConfiguration<String, String> strings() {
    return settings();
  }

  LatchkeyConfiguration<String, String> strings(Route route) {
    return settings(route);
  }

  LatchkeyConfiguration<String, String> loadingFrom(CacheLoader<String, String> loader) {
    return strings().setReadThrough(true).setCacheLoaderFactory(() -> loader);
  }

  LatchkeyConfiguration<String, String> writingTo(CacheWriter<String, String> writer) {
    return strings().setWriteThrough(true).setCacheWriterFactory(() -> writer);
  }

  <V> LockingCache<String, V> cache(LatchkeyConfiguration<String, V> settings) {
    return LockingCache.of(
        store.manager().createCache("cache-" + CACHES.incrementAndGet(), settings));
  }

  LockingCache<String, String> cache(Route route) {
    return cache(strings(route));
  }

  LockingCache<String, String> cache() {
    return cache(strings());
  }

  /** Returns a gate that opens, at the latest, when the test ends. */
  Gate gate() {
    Gate gate = new Gate();
    gates.add(gate);
    return gate;
  }

  Duration units(int count) {
    return store.unit().multipliedBy(count);
  }

  void pass(int units) throws InterruptedException {
    store.pass(units(units));
  }

  Instant now() {
    return Objects.requireNonNullElse(store.movedClock(), InstantSource.system()).instant();
  }

  /** Locks a key, present or not, for the rest of the test. */
  static LockHandle lock(LockingCache<String, ?> cache, String key) throws InterruptedException {
    return cache.lock(key, LONG, Duration.ZERO).handle();
  }

  static boolean isLocked(LockingCache<String, ?> cache, String key) throws InterruptedException {
    try {
      cache.unlock(key, lock(cache, key));
      return false;
    } catch (EntryLockedException e) {
      return true;
    }
  }

  static <V> CacheEntryListenerConfiguration<String, V> listen(
      Cache<String, V> cache, boolean synchronous, Ear<String, V> listener) {
    var registration =
        new MutableCacheEntryListenerConfiguration<String, V>(
            () -> listener, null, true, synchronous);
    cache.registerCacheEntryListener(registration);
    return registration;
  }

  /** Returns the changes that a synchronous listener hears from now on. */
  static <V> List<Change<String, V>> heard(Cache<String, V> cache) {
    List<Change<String, V>> changes = new CopyOnWriteArrayList<>();
    listen(cache, true, Ear.into(changes));
    return changes;
  }

  static <V> Map<String, V> contents(Cache<String, V> cache) {
    Map<String, V> contents = new HashMap<>();
    cache.forEach(entry -> contents.put(entry.getKey(), entry.getValue()));
    return contents;
  }

  static <V> EntryProcessor<String, V, Void> editing(Consumer<MutableEntry<String, V>> edit) {
    return (entry, arguments) -> {
      edit.accept(entry);
      return null;
    };
  }

  static Map<String, String> numbered(String prefix, int count) {
    return IntStream.range(0, count).boxed().collect(toMap(i -> prefix + i, i -> "v" + i));
  }

  /** Asserts that the entry was given this lifetime at some time since the start. */
  void assertLifetime(Versioned<?> entry, Duration lifetime, Instant start) {
    assertThat(entry.expiresAt())
        .isBetween(start.plus(lifetime).minus(ROUNDING), now().plus(lifetime).plus(ROUNDING));
  }

  /** Asserts that each change follows from its key's last one, starting from absent keys. */
  static void assertChained(List<Change<String, String>> changes) {
    Map<String, Change<String, String>> latest = new HashMap<>();
    for (Change<String, String> change : changes) {
      var before = latest.put(change.key(), change);
      assertThat(change.oldValue()).isEqualTo(before == null ? null : before.value());
      assertThat(change.version()).isGreaterThan(before == null ? 0 : before.version());
      assertThat(change.type() == CREATED).isEqualTo(change.oldValue() == null);
      assertThat(change.type() == CREATED || change.type() == UPDATED)
          .isEqualTo(change.value() != null);
    }
  }

  /** Lets other threads run, to widen a race or between retries. */
  static void giveWay() {
    LockSupport.parkNanos(100_000);
  }

  static void eventually(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .as("the wait until %s", what)
          .isLessThan(PATIENCE);
      LockSupport.parkNanos(MILLISECONDS.toNanos(1));
    }
  }
}
