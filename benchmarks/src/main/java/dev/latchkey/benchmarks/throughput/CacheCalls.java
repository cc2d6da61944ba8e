package dev.latchkey.benchmarks.throughput;

import dev.latchkey.benchmarks.contenders.Order;
import dev.latchkey.benchmarks.throughput.CacheFixture.Filled;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import javax.cache.Cache;
import javax.cache.processor.EntryProcessor;
import org.jspecify.annotations.Nullable;

/** The operations that workloads repeat. */
final class CacheCalls {
  private static final int ORDERS = 1024;

  private CacheCalls() {}

  static <K, V> CacheCall get(Filled<K, V> filled) {
    Cache<K, V> cache = filled.cache();
    ZipfRequests<K> requests = filled.requests();
    return step -> cache.get(requests.at(step));
  }

  /** The value is the next key, so that a put changes something and allocates nothing itself. */
  static <K> CacheCall put(Filled<K, K> filled) {
    Cache<K, K> cache = filled.cache();
    ZipfRequests<K> requests = filled.requests();
    return step -> {
      cache.put(requests.at(step), requests.at(step + 1));
      return null;
    };
  }

  static CacheCall putOrder(Filled<Long, Order> filled) {
    return putOrder(filled.requests(), filled.cache()::put);
  }

  static CacheCall putOrder(ZipfRequests<Long> requests, BiConsumer<Long, Order> put) {
    Order[] orders = LongStream.range(0, ORDERS).mapToObj(Order::new).toArray(Order[]::new);
    return step -> {
      put.accept(requests.at(step), orders[step & (ORDERS - 1)]);
      return null;
    };
  }

  static <K> CacheCall threeGetsToAPut(Filled<K, K> filled) {
    CacheCall get = get(filled);
    CacheCall put = put(filled);
    return step -> (step & 3) == 0 ? put.run(step) : get.run(step);
  }

  static CacheCall getOrPut(Filled<Long, Long> full) {
    Cache<Long, Long> cache = full.cache();
    ZipfRequests<Long> requests = full.requests();
    return step -> {
      Long key = requests.at(step);
      Long value = cache.get(key);
      if (value == null) {
        cache.put(key, key);
      }
      return value;
    };
  }

  static CacheCall increment(Filled<Long, Long> filled) {
    EntryProcessor<Long, Long, Long> increment =
        (entry, arguments) -> {
          Long next = entry.getValue() + 1;
          entry.setValue(next);
          return next;
        };
    return step -> filled.cache().invoke(filled.requests().at(step), increment);
  }

  static CacheCall removeThenAdd(Filled<Long, Long> filled) {
    Cache<Long, Long> cache = filled.cache();
    return inTurn(cache::remove, key -> cache.putIfAbsent(key, key));
  }

  /** Gives each key to the first call, and at the next step an equal one to the second. */
  static CacheCall inTurn(
      Function<Long, @Nullable Object> first, Function<Long, @Nullable Object> second) {
    ZipfRequests<Long> requests = ZipfRequests.equalToFirst(CacheFixture.ENTRIES);
    ZipfRequests<Long> equal = ZipfRequests.equalToFirst(CacheFixture.ENTRIES);
    return step ->
        (step & 1) == 0 ? first.apply(requests.at(step)) : second.apply(equal.at(step - 1));
  }
}
