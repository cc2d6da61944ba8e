package dev.latchkey.benchmarks.throughput;

import dev.latchkey.benchmarks.contenders.CacheSpec;
import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.contenders.Order;
import dev.latchkey.benchmarks.contenders.SeededKeys;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.Cache;

/** Opens and fills caches for one contender, and afterwards closes all that a workload opened. */
final class CacheFixture {
  static final int ENTRIES = 65_536;

  private static final int KEYS_PER_EVICTING_ENTRY = 128;

  /** A filled cache, and requests whose keys are never the very objects that filled it. */
  record Filled<K, V>(Cache<K, V> cache, ZipfRequests<K> requests) {}

  final Contender contender;
  private final Deque<Runnable> cleanups = new ArrayDeque<>();

  CacheFixture(Contender contender) {
    this.contender = contender;
  }

  <K, V> Cache<K, V> open(CacheSpec spec, Class<K> keys, Class<V> values) {
    Cache<K, V> cache = contender.open(spec, keys, values);
    onClose(cache.getCacheManager()::close);
    return cache;
  }

  Filled<Long, Long> longs(int entries, CacheSpec.Option... options) {
    Cache<Long, Long> cache = open(roomFor(entries, options), Long.class, Long.class);
    return fill(cache, () -> SeededKeys.first(entries), k -> k);
  }

  /** Returns a full cache, and requests for far more keys than it can hold. */
  Filled<Long, Long> evicting(int entries, CacheSpec.Option... options) {
    Cache<Long, Long> cache = open(CacheSpec.of(entries, options), Long.class, Long.class);
    for (Long key : SeededKeys.first(entries)) {
      cache.put(key, key);
    }
    return new Filled<>(
        cache, new ZipfRequests<>(entries * KEYS_PER_EVICTING_ENTRY, SeededKeys::scramble));
  }

  Filled<String, String> strings() {
    Supplier<String[]> keys =
        () -> Arrays.stream(SeededKeys.first(ENTRIES)).map(k -> "user:" + k).toArray(String[]::new);
    return fill(open(roomFor(ENTRIES), String.class, String.class), keys, k -> k);
  }

  /** Returns a cache of orders, having proved that it copies them. */
  Filled<Long, Order> copiedOrders(CacheSpec.Option copying) {
    Cache<Long, Order> cache = open(roomFor(ENTRIES, copying), Long.class, Order.class);
    Order.requireCopying(cache);
    return fill(cache, () -> SeededKeys.first(ENTRIES), Order::new);
  }

  /** The bound leaves room to spare, since a segmented cache evicts before it is quite full. */
  static CacheSpec roomFor(int entries, CacheSpec.Option... options) {
    return CacheSpec.of(2L * entries, options);
  }

  void onClose(Runnable cleanup) {
    cleanups.push(cleanup);
  }

  void close() {
    cleanups.forEach(Runnable::run);
  }

  private <K, V> Filled<K, V> fill(
      Cache<K, V> cache, Supplier<K[]> newKeys, Function<K, V> valueOf) {
    for (K key : SeededKeys.shuffled(newKeys.get())) {
      cache.put(key, valueOf.apply(key));
    }
    K[] keys = newKeys.get();
    if (!Arrays.stream(keys).allMatch(cache::containsKey)) {
      throw new IllegalStateException(contender.title() + " lost entries, so its gets would miss");
    }
    return new Filled<>(cache, new ZipfRequests<>(keys.length, rank -> keys[rank]));
  }
}
