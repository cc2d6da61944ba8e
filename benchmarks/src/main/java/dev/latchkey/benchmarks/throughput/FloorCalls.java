package dev.latchkey.benchmarks.throughput;

import static dev.latchkey.benchmarks.throughput.CacheFixture.ENTRIES;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.HOURS;

import dev.latchkey.benchmarks.contenders.Order;
import dev.latchkey.benchmarks.contenders.SeededKeys;
import dev.latchkey.benchmarks.shapes.ValueShapes;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The work of {@link CacheCalls} on a bare map, which does only what cannot be avoided. */
final class FloorCalls {
  private FloorCalls() {}

  static CacheCall get() {
    Map<Long, Long> map = filled(key -> key);
    ZipfRequests<Long> requests = ZipfRequests.equalToFirst(ENTRIES);
    return step -> map.get(requests.at(step));
  }

  /** One reading of the clock, against a deadline that costs no memory access. */
  static CacheCall getWithLifetime() {
    CacheCall get = get();
    long deadline = System.nanoTime() + HOURS.toNanos(1);
    return step -> {
      Object value = get.run(step);
      return System.nanoTime() - deadline < 0 ? value : null;
    };
  }

  static CacheCall put() {
    Map<Long, Long> map = filled(key -> key);
    ZipfRequests<Long> requests = ZipfRequests.equalToFirst(ENTRIES);
    return step -> map.put(requests.at(step), requests.at(step + 1));
  }

  static CacheCall threeGetsToAPut() {
    Map<Long, Long> map = filled(key -> key);
    ZipfRequests<Long> requests = ZipfRequests.equalToFirst(ENTRIES);
    return step ->
        (step & 3) == 0
            ? map.put(requests.at(step), requests.at(step + 1))
            : map.get(requests.at(step));
  }

  static CacheCall removeThenAdd() {
    Map<Long, Long> map = filled(key -> key);
    return CacheCalls.inTurn(map::remove, key -> map.putIfAbsent(key, key));
  }

  static CacheCall increment() {
    Map<Long, Long> map = filled(key -> key);
    ZipfRequests<Long> requests = ZipfRequests.equalToFirst(ENTRIES);
    return step -> map.computeIfPresent(requests.at(step), (key, value) -> value + 1);
  }

  static CacheCall getOrder() {
    Map<Long, Order> map = filled(Order::new);
    UnaryOperator<Order> copy = ValueShapes.ORDER.copy();
    ZipfRequests<Long> requests = ZipfRequests.equalToFirst(ENTRIES);
    return step -> copy.apply(requireNonNull(map.get(requests.at(step))));
  }

  static CacheCall putOrder() {
    Map<Long, Order> map = filled(Order::new);
    UnaryOperator<Order> copy = ValueShapes.ORDER.copy();
    return CacheCalls.putOrder(
        ZipfRequests.equalToFirst(ENTRIES), (key, order) -> map.put(key, copy.apply(order)));
  }

  private static <V> Map<Long, V> filled(Function<Long, V> valueOf) {
    Map<Long, V> map = new ConcurrentHashMap<>();
    for (Long key : SeededKeys.shuffled(SeededKeys.first(ENTRIES))) {
      map.put(key, valueOf.apply(key));
    }
    return map;
  }
}
