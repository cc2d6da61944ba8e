package dev.latchkey.benchmarks.throughput;

import static java.util.Objects.requireNonNull;

import dev.latchkey.benchmarks.contenders.CacheSpec;
import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.contenders.SeededKeys;
import dev.latchkey.benchmarks.shapes.ValueShape;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import javax.cache.Cache;

/** Gets and puts of one shape of value, on Latchkey or on the floor. */
final class CopyingCalls {
  private CopyingCalls() {}

  /** Each result is cast, as in any caller's code, so that every contender reaches its memory. */
  static <V> CacheCall get(CacheFixture fixture, ValueShape<V> shape) {
    Class<?> type = shape.create(0).getClass();
    ZipfRequests<Long> requests = ZipfRequests.equalToFirst(shape.entries());
    if (fixture.contender == Contender.FLOOR) {
      Map<Long, V> map = new ConcurrentHashMap<>();
      UnaryOperator<V> copy = shape.copy();
      fill(shape, (key, value) -> map.put(key, copy.apply(value)));
      return step -> type.cast(copy.apply(requireNonNull(map.get(requests.at(step)))));
    }
    Cache<Long, Object> cache = filledCache(fixture, shape);
    return step -> type.cast(requireNonNull(cache.get(requests.at(step))));
  }

  static <V> CacheCall put(CacheFixture fixture, ValueShape<V> shape) {
    ZipfRequests<Long> requests = ZipfRequests.equalToFirst(shape.entries());
    List<V> values = shape.samples();
    if (fixture.contender == Contender.FLOOR) {
      Map<Long, V> map = new ConcurrentHashMap<>();
      UnaryOperator<V> copy = shape.copy();
      fill(shape, (key, value) -> map.put(key, copy.apply(value)));
      return step ->
          map.put(requests.at(step), copy.apply(values.get(step & (ValueShape.SAMPLES - 1))));
    }
    Cache<Long, Object> cache = filledCache(fixture, shape);
    return step -> {
      cache.put(requests.at(step), values.get(step & (ValueShape.SAMPLES - 1)));
      return null;
    };
  }

  private static Cache<Long, Object> filledCache(CacheFixture fixture, ValueShape<?> shape) {
    CacheSpec spec =
        fixture.contender == Contender.BY_REFERENCE
            ? CacheFixture.roomFor(shape.entries())
            : CacheFixture.roomFor(shape.entries(), CacheSpec.Option.BY_VALUE);
    Cache<Long, Object> cache = Contender.LATCHKEY.open(spec, Long.class, Object.class);
    fixture.onClose(cache.getCacheManager()::close);
    fill(shape, cache::put);
    Long key = SeededKeys.scramble(0);
    Object first = cache.get(key);
    if (!shape.isImmutable() && first == cache.get(key)) {
      throw new IllegalStateException("The cache does not copy the shape " + shape.name());
    }
    return cache;
  }

  private static <V> void fill(ValueShape<V> shape, BiConsumer<Long, V> put) {
    for (int id = 0; id < shape.entries(); id++) {
      put.accept(SeededKeys.scramble(id), shape.create(id));
    }
  }
}
