package dev.latchkey.model;

import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockedEntries;
import dev.latchkey.locking.LockedEntry;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import dev.latchkey.model.Model.Item;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.cache.Cache;
import javax.cache.integration.CompletionListener;
import javax.cache.processor.EntryProcessorException;
import javax.cache.processor.EntryProcessorResult;

/**
 * {@link LockingCache}'s operations on a {@link Model}, so that one piece of code can drive both. A
 * proxy finds them by name and number of arguments, which spares us the rest of the interface.
 */
final class ModelCache {
  private static final Map<String, Method> OPERATIONS =
      Arrays.stream(ModelCache.class.getDeclaredMethods())
          .collect(Collectors.toMap(ModelCache::signature, method -> method));

  private final Model model;
  private final Duration timeToLive;

  /** Null if a put keeps the entry's tags. No other write has any here. */
  private final List<String> tags;

  private ModelCache(Model model, Duration timeToLive, List<String> tags) {
    this.tags = tags;
    this.model = model;
    this.timeToLive = timeToLive;
  }

  static LockingCache<Integer, Integer> over(Model model, Duration timeToLive) {
    return proxyOf(new ModelCache(model, timeToLive, null));
  }

  @SuppressWarnings("unchecked")
  private static LockingCache<Integer, Integer> proxyOf(ModelCache target) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          try {
            return OPERATIONS.get(signature(method)).invoke(target, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (LockingCache<Integer, Integer>)
        Proxy.newProxyInstance(
            ModelCache.class.getClassLoader(), new Class<?>[] {LockingCache.class}, handler);
  }

  Integer get(int key) {
    return valueOf(model.access(key));
  }

  Map<Integer, Integer> getAll(Set<Integer> keys) {
    return keys.stream().filter(this::containsKey).collect(Collectors.toMap(key -> key, this::get));
  }

  boolean containsKey(int key) {
    return model.find(key) != null;
  }

  Iterator<Cache.Entry<Integer, Integer>> iterator() {
    List<Cache.Entry<Integer, Integer>> entries = new ArrayList<>();
    model.keys().forEach(key -> entries.add(new Pair(key, get(key))));
    return entries.iterator();
  }

  void loadAll(Set<Integer> keys, boolean replace, CompletionListener listener) {
    for (int key : keys) {
      if (!model.isLocked(key) && (replace || !containsKey(key))) {
        model.store(key, Database.loaded(key), timeToLive);
      }
    }
    listener.onCompletion();
  }

  void put(int key, Integer value) {
    model.change(key, value, null, timeToLive);
    if (tags != null && containsKey(key)) {
      model.find(key).tags = tags;
    }
  }

  Integer getAndPut(int key, Integer value) {
    Integer old = valueOf(model.find(key));
    put(key, value);
    return old;
  }

  void putAll(Map<Integer, Integer> values) {
    forEachThenThrow(values.keySet(), key -> put(key, values.get(key)));
  }

  boolean putIfAbsent(int key, int value) {
    return !containsKey(key) && getAndPut(key, value) == null;
  }

  Integer getAndReplace(int key, Integer value) {
    return containsKey(key) ? getAndPut(key, value) : null;
  }

  boolean replace(int key, Integer value) {
    return getAndReplace(key, value) != null;
  }

  boolean replace(int key, int expected, Integer value) {
    if (containsKey(key) && model.find(key).value != expected) {
      model.access(key);
      return false;
    }
    return replace(key, value);
  }

  Integer getAndRemove(int key) {
    return getAndPut(key, null);
  }

  boolean remove(int key) {
    return getAndRemove(key) != null;
  }

  boolean remove(int key, int expected) {
    return replace(key, expected, null);
  }

  void removeAll(Iterable<Integer> keys) {
    forEachThenThrow(keys, this::remove);
  }

  void removeAll() {
    removeAll(model.keys());
    model.breakLocksIfAllowed();
  }

  long removeByTag(String tag) {
    List<Integer> tagged = new ArrayList<>();
    model.keys().forEach(tagged::add);
    tagged.removeIf(key -> !model.find(key).tags.contains(tag));
    removeAll(tagged);
    return tagged.size();
  }

  void clear() {
    model.clear();
  }

  Integer invoke(int key, Processor processor, Object[] unused) {
    Integer old = valueOf(model.find(key));
    switch (processor) {
      case READ -> model.access(key);
      case ADD -> put(key, old == null ? 1 : old + 10);
      case ADD_IF_PRESENT -> replace(key, old == null ? 1 : old + 10);
      case REMOVE -> remove(key);
      case SET_AND_FAIL -> throw new EntryProcessorException();
    }
    return old;
  }

  Map<Integer, EntryProcessorResult<Integer>> invokeAll(
      Set<Integer> keys, Processor processor, Object[] arguments) {
    Map<Integer, EntryProcessorResult<Integer>> results = new HashMap<>();
    for (int key : keys) {
      try {
        Integer result = invoke(key, processor, arguments);
        if (result != null) {
          results.put(key, () -> result);
        }
      } catch (RuntimeException e) {
        results.put(
            key,
            () -> {
              throw new EntryProcessorException(e);
            });
      }
    }
    return results;
  }

  Versioned<Integer> getVersioned(int key) {
    Item item = model.access(key);
    return item == null
        ? null
        : new Versioned<>(
            item.value, item.version, item.deadline.equals(Instant.MAX) ? null : item.deadline);
  }

  Versioned<Integer> getIfNewer(int key, Versioned<Integer> known) {
    Versioned<Integer> current = getVersioned(key);
    return current != null && current.version() == known.version() ? known : current;
  }

  OptionalLong replaceIfVersion(int key, long version, Integer value) {
    if (!containsKey(key) || model.find(key).version != version) {
      return OptionalLong.empty();
    }
    put(key, value);
    return OptionalLong.of(model.lastVersion());
  }

  boolean removeIfVersion(int key, long version) {
    return replaceIfVersion(key, version, null).isPresent();
  }

  LockedEntry<Integer, Integer> getAndLock(int key, Duration lease) {
    return containsKey(key) || model.isLocked(key) ? lock(key, lease, Duration.ZERO) : null;
  }

  LockedEntry<Integer, Integer> lock(int key, Duration lease, Duration unusedMaxWait) {
    boolean present = containsKey(key);
    LockHandle handle = model.lock(key, lease);
    Item item = model.access(key);
    return new Granted(key, valueOf(item), present ? item.version : 0, handle);
  }

  LockedEntry<Integer, Integer> tryLock(int key, Duration lease) {
    return model.isLocked(key) ? null : lock(key, lease, Duration.ZERO);
  }

  LockedEntries<Integer, Integer> lockAll(Set<Integer> keys, Duration lease, Duration maxWait) {
    keys.forEach(model::checkUnlocked);
    Map<Integer, LockedEntry<Integer, Integer>> locks = new HashMap<>();
    keys.forEach(key -> locks.put(key, lock(key, lease, maxWait)));
    return new Group(this, locks);
  }

  List<LockInfo<Integer>> locks(int unusedMax) {
    return model.locks();
  }

  boolean breakLock(int key, long token) {
    return model.breakLock(key, token);
  }

  long putAndUnlock(int key, Integer value, LockHandle handle) {
    model.change(key, value, handle, timeToLive);
    return model.lastVersion();
  }

  void removeAndUnlock(int key, LockHandle handle) {
    model.change(key, null, handle, null);
  }

  void unlock(int key, LockHandle handle) {
    model.unlock(key, handle, null);
  }

  void unlock(int key, LockHandle handle, Duration lifetime) {
    model.unlock(key, handle, lifetime);
  }

  void renew(int key, LockHandle handle, Duration lease) {
    model.renew(key, handle, lease);
  }

  boolean touch(int key, Duration lifetime) {
    return model.touch(key, lifetime);
  }

  LockingCache<Integer, Integer> withTimeToLive(Duration lifetime) {
    return over(model, lifetime);
  }

  LockingCache<Integer, Integer> withTags(String[] given) {
    return proxyOf(new ModelCache(model, timeToLive, List.of(given)));
  }

  private static String signature(Method method) {
    return method.getName() + "/" + method.getParameterCount();
  }

  private static Integer valueOf(Item item) {
    return item == null ? null : item.value;
  }

  private static void forEachThenThrow(Iterable<Integer> keys, Consumer<Integer> action) {
    EntryLockedException refusal = null;
    for (Integer key : keys) {
      try {
        action.accept(key);
      } catch (EntryLockedException e) {
        refusal = e;
      }
    }
    if (refusal != null) {
      throw refusal;
    }
  }

  private record Pair(Integer getKey, Integer getValue) implements Cache.Entry<Integer, Integer> {
    @Override
    public <T> T unwrap(Class<T> type) {
      return type.cast(this);
    }
  }

  private record Group(ModelCache cache, Map<Integer, LockedEntry<Integer, Integer>> locks)
      implements LockedEntries<Integer, Integer> {
    @Override
    public LockedEntry<Integer, Integer> get(Integer key) {
      return locks.get(key);
    }

    @Override
    public void putAllAndUnlock(Map<? extends Integer, ? extends Integer> values) {
      locks.forEach((key, lock) -> cache.model.checkHolds(key, lock.handle()));
      locks.forEach(
          (key, lock) -> {
            if (values.containsKey(key)) {
              cache.putAndUnlock(key, values.get(key), lock.handle());
            } else {
              cache.unlock(key, lock.handle());
            }
          });
    }

    @Override
    public CompletableFuture<Void> keepAlive() {
      throw new UnsupportedOperationException("The model has no background.");
    }

    @Override
    public void close() {
      throw new UnsupportedOperationException("The model's locks end by their handles.");
    }
  }

  private record Granted(Integer key, Integer value, long version, LockHandle handle)
      implements LockedEntry<Integer, Integer> {
    @Override
    public CompletableFuture<Void> keepAlive() {
      throw new UnsupportedOperationException("The model has no background.");
    }

    @Override
    public void close() {
      throw new UnsupportedOperationException("The model's locks end by their handles.");
    }
  }
}
