package dev.latchkey.benchmarks.throughput;

import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.BY_VALUE;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.CUSTOM_EXPIRY;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.EXPIRE_AFTER_ACCESS;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.EXPIRE_AFTER_WRITE;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.JCACHE_DEFAULTS;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.MEMORY_BUDGET;
import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.STATISTICS;
import static dev.latchkey.benchmarks.contenders.Contender.BY_REFERENCE;
import static dev.latchkey.benchmarks.contenders.Contender.CAFFEINE;
import static dev.latchkey.benchmarks.contenders.Contender.FLOOR;
import static dev.latchkey.benchmarks.contenders.Contender.LATCHKEY;
import static dev.latchkey.benchmarks.report.Section.ALLOCATION;
import static dev.latchkey.benchmarks.report.Section.CORE;
import static dev.latchkey.benchmarks.report.Section.DECODE;
import static dev.latchkey.benchmarks.report.Section.ENCODE;
import static dev.latchkey.benchmarks.report.Section.FEED;
import static dev.latchkey.benchmarks.report.Section.GROWTH;
import static dev.latchkey.benchmarks.report.Section.OPERATIONS;
import static dev.latchkey.benchmarks.report.Section.SHAPE_GET;
import static dev.latchkey.benchmarks.report.Section.SHAPE_PUT;
import static dev.latchkey.benchmarks.report.Section.SPRING;
import static dev.latchkey.benchmarks.report.Section.USERS;
import static dev.latchkey.benchmarks.throughput.CacheCalls.get;
import static dev.latchkey.benchmarks.throughput.CacheCalls.getOrPut;
import static dev.latchkey.benchmarks.throughput.CacheCalls.increment;
import static dev.latchkey.benchmarks.throughput.CacheCalls.put;
import static dev.latchkey.benchmarks.throughput.CacheCalls.putOrder;
import static dev.latchkey.benchmarks.throughput.CacheCalls.removeThenAdd;
import static dev.latchkey.benchmarks.throughput.CacheCalls.threeGetsToAPut;
import static dev.latchkey.benchmarks.throughput.CacheFixture.ENTRIES;
import static dev.latchkey.benchmarks.throughput.OperationCalls.KEYS_PER_BATCH;
import static dev.latchkey.benchmarks.throughput.OperationCalls.getAll;
import static dev.latchkey.benchmarks.throughput.OperationCalls.getAndPut;
import static dev.latchkey.benchmarks.throughput.OperationCalls.getWithRefresh;
import static dev.latchkey.benchmarks.throughput.OperationCalls.incrementByReplace;
import static dev.latchkey.benchmarks.throughput.OperationCalls.incrementUnderLock;
import static dev.latchkey.benchmarks.throughput.OperationCalls.iterate;
import static dev.latchkey.benchmarks.throughput.OperationCalls.putAll;
import static dev.latchkey.benchmarks.throughput.OperationCalls.putIfAbsent;
import static dev.latchkey.benchmarks.throughput.OperationCalls.putWithListener;
import static dev.latchkey.benchmarks.throughput.OperationCalls.readThrough;

import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.report.Row;
import dev.latchkey.benchmarks.report.Section;
import dev.latchkey.benchmarks.shapes.ValueShape;
import dev.latchkey.benchmarks.shapes.ValueShapes;
import dev.latchkey.benchmarks.throughput.BootCaching.Catalog;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A row that JMH measures, and the list of them all.
 *
 * @param operations how many operations one call counts as
 */
record Workload(
    Section section,
    Row row,
    @Nullable String shape,
    int threads,
    int operations,
    Set<Contender> contenders,
    Function<CacheFixture, CacheCall> setUp) {

  private static final int EVICTING_ENTRIES = 16_384;

  private static final List<Workload> LISTED =
      List.of(
          of(CORE, "get", "get, by reference", f -> get(f.longs(ENTRIES)))
              .floor(FloorCalls::get)
              .target(2),
          of(
                  CORE,
                  "get-lifetime",
                  "get, with a one-hour lifetime",
                  f -> get(f.longs(ENTRIES, EXPIRE_AFTER_WRITE)))
              .floor(FloorCalls::getWithLifetime)
              .targetOver(FLOOR, 0.9),
          of(CORE, "put", "put over an existing key", f -> put(f.longs(ENTRIES)))
              .floor(FloorCalls::put)
              .target(2),
          of(CORE, "mixed", "75% get, 25% put", f -> threeGetsToAPut(f.longs(ENTRIES)))
              .floor(FloorCalls::threeGetsToAPut)
              .target(2),
          of(
                  CORE,
                  "statistics",
                  "75% get, 25% put, statistics on",
                  f -> threeGetsToAPut(f.longs(ENTRIES, STATISTICS)))
              .target(1.8),
          of(
                  CORE,
                  "miss",
                  "get, and put on a miss; 2M keys into 16,384 entries",
                  f -> getOrPut(f.evicting(EVICTING_ENTRIES)))
              .target(1.5),
          of(
                  CORE,
                  "miss-lifetime",
                  "get, and put on a miss, with a lifetime",
                  f -> getOrPut(f.evicting(EVICTING_ENTRIES, EXPIRE_AFTER_WRITE)))
              .target(1.5),
          of(CORE, "remove", "remove and putIfAbsent in turn", f -> removeThenAdd(f.longs(ENTRIES)))
              .floor(FloorCalls::removeThenAdd)
              .target(1.5),
          of(CORE, "invoke", "invoke that increments", f -> increment(f.longs(ENTRIES)))
              .floor(FloorCalls::increment)
              .target(3),
          of(CORE, "get-value", "get, by value", f -> get(f.copiedOrders(BY_VALUE)))
              .floor(FloorCalls::getOrder)
              .target(15),
          of(CORE, "put-value", "put, by value", f -> putOrder(f.copiedOrders(BY_VALUE)))
              .floor(FloorCalls::putOrder)
              .target(15),
          of(
              USERS,
              "get-default",
              "get, default configuration",
              f -> get(f.copiedOrders(JCACHE_DEFAULTS))),
          of(
              USERS,
              "put-default",
              "put, default configuration",
              f -> putOrder(f.copiedOrders(JCACHE_DEFAULTS))),
          of(
              USERS,
              "miss-budget",
              "get, and put on a miss, under the memory budget",
              f -> getOrPut(f.evicting(EVICTING_ENTRIES, MEMORY_BUDGET))),
          of(USERS, "strings", "75% get, 25% put, String keys", f -> threeGetsToAPut(f.strings())),
          of(
              USERS,
              "access-expiry",
              "get, with access expiry",
              f -> get(f.longs(ENTRIES, EXPIRE_AFTER_ACCESS))),
          of(
                  USERS,
                  "refresh",
                  "get, with refresh and expiry (Caffeine native)",
                  f -> getWithRefresh(f, ENTRIES))
              .only(LATCHKEY, CAFFEINE),
          of(
                  USERS,
                  "threads",
                  "75% get, 25% put, 16 threads",
                  f -> threeGetsToAPut(f.longs(ENTRIES)))
              .on(16),
          of(
              USERS,
              "spring",
              "Spring @Cacheable, by reference (Caffeine native)",
              SpringCaching::find),
          of(
                  USERS,
                  "spring-default",
                  "Spring @Cacheable, defaults (only Latchkey copies)",
                  f -> SpringCaching.find(f, JCACHE_DEFAULTS))
              .only(LATCHKEY, CAFFEINE),
          of(GROWTH, "get-10x", "get, 655,360 entries", f -> get(f.longs(10 * ENTRIES))),
          of(GROWTH, "put-10x", "put, 655,360 entries", f -> put(f.longs(10 * ENTRIES))),
          of(
              GROWTH,
              "miss-10x",
              "get, and put on a miss; 21M keys into 163,840 entries",
              f -> getOrPut(f.evicting(10 * EVICTING_ENTRIES))),
          of(FEED, "no-feed", "put on one thread, no feed", f -> put(f.longs(ENTRIES)))
              .on(1)
              .only(LATCHKEY),
          of(FEED, "feed", "put on one thread, with a reader that keeps up", PutsWithFeed::new)
              .on(1)
              .only(LATCHKEY)
              .comparedWith("no-feed")
              .target(0.5),
          of(
                  SPRING,
                  "boot-records",
                  "20 immutable records",
                  f -> BootCaching.hit(f, Catalog::records))
              .target(1),
          of(
                  SPRING,
                  "boot-sync",
                  "20 immutable records, sync = true",
                  f -> BootCaching.hit(f, Catalog::recordsInSync))
              .target(1),
          of(SPRING, "boot-bean", "One bean", f -> BootCaching.hit(f, Catalog::bean)).target(0.9),
          of(SPRING, "boot-beans", "20 beans", f -> BootCaching.hit(f, Catalog::beans))
              .target(0.45),
          of(ALLOCATION, "get-allocation", "get, by reference", f -> get(f.longs(ENTRIES))));

  static final List<Workload> ALL =
      Stream.of(
              LISTED.stream(),
              operations("small", 1024),
              operations("large", 262_144),
              ValueShapes.ALL.stream().flatMap(Workload::onShape))
          .flatMap(Function.identity())
          .toList();

  private static Stream<Workload> operations(String size, int entries) {
    return Stream.of(
            of(OPERATIONS, "get-all", "getAll of 100 keys", f -> getAll(f.longs(entries)))
                .counting(KEYS_PER_BATCH),
            of(OPERATIONS, "put-all", "putAll of 100 keys", f -> putAll(f.longs(entries)))
                .counting(KEYS_PER_BATCH),
            of(OPERATIONS, "iterate", "Iteration", f -> iterate(f.longs(entries)))
                .counting(entries),
            of(OPERATIONS, "get-and-put", "getAndPut", f -> getAndPut(f.longs(entries))),
            of(
                OPERATIONS,
                "put-if-absent",
                "putIfAbsent of a present key",
                f -> putIfAbsent(f.longs(entries))),
            of(
                OPERATIONS,
                "replace",
                "get, then replace if equal",
                f -> incrementByReplace(f.longs(entries))),
            of(OPERATIONS, "read-through", "get with read-through", f -> readThrough(f, entries)),
            of(
                OPERATIONS,
                "listener",
                "put, synchronous listener",
                f -> putWithListener(f, entries, /* synchronous= */ true)),
            of(
                OPERATIONS,
                "async-listener",
                "put, asynchronous listener",
                f -> putWithListener(f, entries, /* synchronous= */ false)),
            of(
                OPERATIONS,
                "custom-expiry",
                "75% get, 25% put, custom expiry",
                f -> threeGetsToAPut(f.longs(entries, CUSTOM_EXPIRY))),
            of(
                OPERATIONS,
                "lock",
                "getAndLock, then putAndUnlock",
                f -> incrementUnderLock(f, entries)))
        .map(
            each ->
                each.with(
                    Row.of(each.row.id() + "-" + size, each.row.title() + ", " + size + " cache")));
  }

  private static Stream<Workload> onShape(ValueShape<?> shape) {
    Workload get =
        of(SHAPE_GET, "get", shape, f -> CopyingCalls.get(f, shape)).only(LATCHKEY, FLOOR);
    Workload put = of(SHAPE_PUT, "put", shape, f -> CopyingCalls.put(f, shape));
    var all = Stream.<Workload>builder();
    if (shape.isImmutable()) {
      Row row = Row.of("share-" + shape.name(), "50 immutable records, shared").withTarget(1);
      all.add(get)
          .add(
              new Workload(
                  SHAPE_GET, row, shape.name(), 2, 1, Set.of(LATCHKEY, BY_REFERENCE), get.setUp));
    } else {
      all.add(get.target(0.5));
    }
    return all.add(shape.equals(ValueShapes.ORDER) ? put.target(0.5) : put)
        .add(of(ENCODE, "encode", shape, f -> EncodingCalls.encode(f, shape)).on(1).target(1))
        .add(of(DECODE, "decode", shape, f -> EncodingCalls.decode(f, shape)).on(1).target(1))
        .build();
  }

  static Workload named(String id) {
    return ALL.stream()
        .filter(workload -> workload.row.id().equals(id))
        .findAny()
        .orElseThrow(() -> new IllegalArgumentException("No workload is named " + id));
  }

  private static Workload of(
      Section section, String id, String title, Function<CacheFixture, CacheCall> setUp) {
    List<Contender> contenders = section == CORE ? Contender.PROVIDERS : section.contenders;
    return new Workload(section, Row.of(id, title), null, 2, 1, Set.copyOf(contenders), setUp);
  }

  private static Workload of(
      Section section, String verb, ValueShape<?> shape, Function<CacheFixture, CacheCall> setUp) {
    Row row = Row.of(verb + "-" + shape.name(), shape.title());
    return new Workload(section, row, shape.name(), 2, 1, Set.copyOf(section.contenders), setUp);
  }

  private Workload target(double ratio) {
    return with(row.withTarget(ratio));
  }

  private Workload targetOver(Contender reference, double ratio) {
    return with(row.withTargetOver(reference, ratio));
  }

  private Workload comparedWith(String id) {
    return with(row.comparedWith(id));
  }

  private Workload with(Row other) {
    return new Workload(section, other, shape, threads, operations, contenders, setUp);
  }

  private Workload on(int threadCount) {
    return new Workload(section, row, shape, threadCount, operations, contenders, setUp);
  }

  private Workload counting(int perCall) {
    return new Workload(section, row, shape, threads, perCall, contenders, setUp);
  }

  private Workload only(Contender... some) {
    return new Workload(section, row, shape, threads, operations, Set.of(some), setUp);
  }

  private Workload floor(Supplier<CacheCall> onBareMap) {
    Function<CacheFixture, CacheCall> either =
        fixture -> fixture.contender == FLOOR ? onBareMap.get() : setUp.apply(fixture);
    return new Workload(
        section, row, shape, threads, operations, Set.copyOf(section.contenders), either);
  }
}
