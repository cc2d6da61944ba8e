package dev.latchkey.benchmarks.report;

import static dev.latchkey.benchmarks.contenders.Contender.BY_REFERENCE;
import static dev.latchkey.benchmarks.contenders.Contender.CACHE2K;
import static dev.latchkey.benchmarks.contenders.Contender.CAFFEINE;
import static dev.latchkey.benchmarks.contenders.Contender.EHCACHE;
import static dev.latchkey.benchmarks.contenders.Contender.FLOOR;
import static dev.latchkey.benchmarks.contenders.Contender.JACKSON;
import static dev.latchkey.benchmarks.contenders.Contender.LATCHKEY;
import static dev.latchkey.benchmarks.contenders.Contender.SERIALIZATION;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.latchkey.benchmarks.contenders.Contender;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** A group of rows with one unit, which has one table, one chart and one file of results. */
public enum Section {
  CORE("Throughput on two threads", MICROSECONDS, LATCHKEY, CAFFEINE, CACHE2K, EHCACHE, FLOOR),
  USERS("Everyday configurations", "million operations a second", true),
  GROWTH("Throughput at ten times the entries", "million operations a second", true),
  OPERATIONS("Bulk calls, loaders, listeners and locks", "million entries a second", true),
  CONTENTION("Contention", "nanoseconds a call", false),
  FEED("Cost of the change feed", "million operations a second", true),
  ALLOCATION("Allocation", "bytes an operation", false),
  MEMORY("Heap beside keys and values", "bytes an entry", false),
  LATENCY("Latency", "microseconds", false),
  TRACES("Hit rate", "percent of requests", true),
  SHAPE_GET("Get by value, by the value's shape", MILLISECONDS, LATCHKEY, FLOOR, BY_REFERENCE),
  SHAPE_PUT("Put by value, by the value's shape", MILLISECONDS, LATCHKEY, FLOOR),
  SHAPE_MEMORY(
      "Heap with keys and values",
      "bytes an entry",
      false,
      MICROSECONDS,
      List.of(LATCHKEY, BY_REFERENCE)),
  SPRING("@Cacheable hits with Actuator and a lifetime", MICROSECONDS, LATCHKEY, CAFFEINE),
  ENCODE("Encoding for Redis on one thread", MILLISECONDS, LATCHKEY, SERIALIZATION, JACKSON),
  DECODE("Decoding from Redis on one thread", MILLISECONDS, LATCHKEY, SERIALIZATION, JACKSON);

  /** The table's columns. */
  @SuppressWarnings("ImmutableEnumChecker") // From List.of.
  public final List<Contender> contenders;

  /** The time in which JMH counts operations, so that its score is in this section's unit. */
  public final TimeUnit ratePer;

  final String title;
  final String unit;
  final boolean higherIsBetter;

  Section(String title, String unit, boolean higherIsBetter) {
    this(title, unit, higherIsBetter, MICROSECONDS, Contender.PROVIDERS);
  }

  Section(String title, TimeUnit ratePer, Contender... contenders) {
    this(
        title,
        (ratePer == MILLISECONDS ? "thousand" : "million") + " operations a second",
        true,
        ratePer,
        List.of(contenders));
  }

  Section(
      String title,
      String unit,
      boolean higherIsBetter,
      TimeUnit ratePer,
      List<Contender> contenders) {
    this.ratePer = ratePer;
    this.contenders = contenders;
    this.title = title;
    this.unit = unit;
    this.higherIsBetter = higherIsBetter;
  }

  /** Returns whether a column is another JCache provider. Ratios then leave out any other. */
  boolean hasProviders() {
    return contenders.stream()
        .anyMatch(each -> each != LATCHKEY && Contender.PROVIDERS.contains(each));
  }

  String caption() {
    return title + ", in " + unit + "; " + (higherIsBetter ? "higher" : "lower") + " is better";
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
