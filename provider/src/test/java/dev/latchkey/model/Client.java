package dev.latchkey.model;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockedEntries;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import javax.cache.CacheException;
import javax.cache.integration.CompletionListenerFuture;

/**
 * Takes steps on a cache, real or model. It remembers each key's last version and handle, and
 * reports numbers by the order in which it met them, so that the two caches' answers compare.
 */
final class Client {
  static final int KEYS = 3;

  enum Action {
    GET,
    GET_ALL,
    ITERATE,
    LOAD_ALL,
    PUT,
    GET_AND_PUT,
    PUT_ALL,
    PUT_IF_ABSENT,
    REPLACE,
    REPLACE_IF_EQUAL,
    GET_AND_REPLACE,
    REMOVE,
    REMOVE_IF_EQUAL,
    GET_AND_REMOVE,
    REMOVE_SOME,
    REMOVE_ALL,
    CLEAR,
    INVOKE,
    INVOKE_ALL,
    GET_VERSIONED,
    GET_IF_NEWER,
    REPLACE_IF_VERSION,
    REMOVE_IF_VERSION,
    GET_AND_LOCK,
    LOCK,
    PUT_AND_UNLOCK,
    REMOVE_AND_UNLOCK,
    UNLOCK,
    UNLOCK_WITH_LIFETIME,
    RENEW,
    TRY_LOCK,
    LOCK_ALL,
    PUT_ALL_AND_UNLOCK,
    LOCKS,
    BREAK_LOCK,
    TOUCH
  }

  /**
   * One call, and the time that passes before it.
   *
   * @param span the lease or lifetime, where the call takes one
   * @param view whether the call goes through {@code withTimeToLive(span)}
   */
  record Step(
      int pause, Action action, int key, int value, Processor processor, int span, boolean view) {}

  private final LockingCache<Integer, Integer> plain;
  private final Map<Integer, Versioned<Integer>> known = new HashMap<>();
  private final Map<Integer, LockHandle> handles = new HashMap<>();
  private final Map<Integer, LockedEntries<Integer, Integer>> groups = new HashMap<>();
  private final Map<Integer, TreeMap<Long, Integer>> numbers = new HashMap<>();

  Client(LockingCache<Integer, Integer> cache) {
    this.plain = cache;
  }

  /** Returns the call's result, or the class of what it threw. */
  Object take(Step step) throws Exception {
    return outcome(() -> call(step));
  }

  private Object call(Step step) throws Exception {
    int key = step.key;
    int value = step.value;
    int other = Math.abs(value);
    Duration span = Duration.ofSeconds(step.span);
    Set<Integer> keys = Set.of(key, (key + 1) % KEYS);
    Versioned<Integer> seen = known.getOrDefault(key, new Versioned<>(0, 0, null));
    LockHandle handle = handles.getOrDefault(key, new LockHandle(Long.MAX_VALUE));
    LockingCache<Integer, Integer> cache = step.view ? plain.withTimeToLive(span) : plain;
    return switch (step.action) {
      case GET -> cache.get(key);
      case GET_ALL -> cache.getAll(keys);
      case ITERATE -> {
        Map<Integer, Integer> all = new HashMap<>();
        cache.iterator().forEachRemaining(entry -> all.put(entry.getKey(), entry.getValue()));
        yield all;
      }
      case LOAD_ALL -> {
        var done = new CompletionListenerFuture();
        cache.loadAll(keys, value > 1, done);
        yield done.get();
      }
      case PUT -> done(() -> cache.put(key, value));
      case GET_AND_PUT -> cache.getAndPut(key, value);
      case PUT_ALL -> done(() -> cache.putAll(Map.of(key, other, (key + 1) % KEYS, other)));
      case PUT_IF_ABSENT -> cache.putIfAbsent(key, value);
      case REPLACE -> cache.replace(key, value);
      case REPLACE_IF_EQUAL -> cache.replace(key, 1, value);
      case GET_AND_REPLACE -> cache.getAndReplace(key, value);
      case REMOVE -> cache.remove(key);
      case REMOVE_IF_EQUAL -> cache.remove(key, other);
      case GET_AND_REMOVE -> cache.getAndRemove(key);
      case REMOVE_SOME -> done(() -> cache.removeAll(keys));
      case REMOVE_ALL -> done(cache::removeAll);
      case CLEAR -> done(cache::clear);
      case INVOKE -> cache.invoke(key, step.processor);
      case INVOKE_ALL -> {
        Map<Integer, Object> all = new HashMap<>();
        for (var result : cache.invokeAll(keys, step.processor).entrySet()) {
          all.put(result.getKey(), outcome(result.getValue()::get));
        }
        yield all;
      }
      case GET_VERSIONED -> remember(key, cache.getVersioned(key));
      case GET_IF_NEWER -> remember(key, cache.getIfNewer(key, seen));
      case REPLACE_IF_VERSION -> {
        OptionalLong version = cache.replaceIfVersion(key, seen.version(), value);
        yield version.isEmpty() ? null : issued(key, version.getAsLong());
      }
      case REMOVE_IF_VERSION -> cache.removeIfVersion(key, seen.version());
      case GET_AND_LOCK -> remember(cache.getAndLock(key, span));
      case LOCK -> remember(cache.lock(key, span, Duration.ZERO));
      case PUT_AND_UNLOCK -> issued(key, cache.putAndUnlock(key, value, handle));
      case REMOVE_AND_UNLOCK -> done(() -> cache.removeAndUnlock(key, handle));
      case UNLOCK -> done(() -> cache.unlock(key, handle));
      case UNLOCK_WITH_LIFETIME -> done(() -> cache.unlock(key, handle, span));
      case RENEW -> done(() -> cache.renew(key, handle, span));
      case TRY_LOCK -> remember(cache.tryLock(key, span));
      case LOCK_ALL -> {
        var group = cache.lockAll(keys, span, Duration.ZERO);
        groups.put(key, group);
        yield keys.stream().map(group::get).map(this::remember).toList();
      }
      case PUT_ALL_AND_UNLOCK -> {
        var values = value == 1 ? Map.of(key, other) : Map.of(key, other, (key + 1) % KEYS, other);
        yield groups.containsKey(key) ? done(() -> groups.get(key).putAllAndUnlock(values)) : null;
      }
      case LOCKS ->
          cache.locks(KEYS).stream()
              .map(
                  lock ->
                      List.<Object>of(
                          lock.key(),
                          rank(lock.key(), lock.fencingToken()),
                          lock.since(),
                          lock.remainingLease()))
              .collect(toSet());
      case BREAK_LOCK -> cache.breakLock(key, value == 2 ? seen.version() : handle.fencingToken());
      case TOUCH -> cache.touch(key, span);
    };
  }

  private Object remember(int key, Versioned<Integer> entry) {
    if (entry == null) {
      return null;
    }
    known.put(key, entry);
    return Arrays.<Object>asList(entry.value(), rank(key, entry.version()), entry.expiresAt());
  }

  private Object remember(LockedEntry<Integer, Integer> locked) {
    if (locked == null) {
      return null;
    }
    int key = locked.key();
    handles.put(key, locked.handle());
    return Arrays.asList(
        locked.value(),
        locked.version() == 0 ? null : rank(key, locked.version()),
        issued(key, locked.handle().fencingToken()));
  }

  private int issued(int key, long number) {
    int rank = rank(key, number);
    assertThat(number).as("a new version or token").isEqualTo(numbers.get(key).lastKey());
    return rank;
  }

  /** Numbers a key's versions and tokens as they are first met, which must be in rising order. */
  private int rank(int key, long number) {
    TreeMap<Long, Integer> met = numbers.computeIfAbsent(key, unused -> new TreeMap<>());
    if (!met.containsKey(number)) {
      assertThat(number).isGreaterThan(met.isEmpty() ? 0 : met.lastKey());
      met.put(number, met.size());
    }
    return met.get(number);
  }

  private static Object outcome(Callable<?> call) throws Exception {
    try {
      return call.call();
    } catch (CacheException e) {
      return e.getClass();
    }
  }

  private static Object done(Runnable call) {
    call.run();
    return "done";
  }
}
