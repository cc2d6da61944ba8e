package dev.latchkey.benchmarks.report;

import java.util.Locale;

/** A group of rows with one unit, which has one table, one chart and one file of results. */
public enum Section {
  CORE("Throughput on two threads", "million operations a second", true),
  USERS("Everyday configurations", "million operations a second", true),
  GROWTH("Throughput at ten times the entries", "million operations a second", true),
  FEED("Cost of the change feed", "million operations a second", true),
  ALLOCATION("Allocation", "bytes an operation", false),
  MEMORY("Heap beside keys and values", "bytes an entry", false),
  LATENCY("Latency", "microseconds", false),
  TRACES("Hit rate", "percent of requests", true);

  final String title;
  final String unit;
  final boolean higherIsBetter;

  Section(String title, String unit, boolean higherIsBetter) {
    this.title = title;
    this.unit = unit;
    this.higherIsBetter = higherIsBetter;
  }

  String caption() {
    return title + ", in " + unit + "; " + (higherIsBetter ? "higher" : "lower") + " is better";
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
