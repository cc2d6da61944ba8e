package dev.latchkey.benchmarks.shapes;

import java.io.Serializable;
import java.time.LocalDate;
import java.util.TreeMap;

/** The prices of 500 days, in a sorted map. */
@SuppressWarnings({"ArrayRecordComponent", "NonApiType"})
record PriceSeries(String symbol, TreeMap<LocalDate, Day> days) implements Serializable {
  record Day(long volume, double[] prices) implements Serializable {}

  static PriceSeries create(long id) {
    var days = new TreeMap<LocalDate, Day>();
    for (int i = 0; i < 500; i++) {
      days.put(LocalDate.ofEpochDay(19_000 + i), new Day(id + i, new double[] {i, i + 2, i - 1}));
    }
    return new PriceSeries("symbol-" + id, days);
  }

  PriceSeries copy() {
    var copies = new TreeMap<>(days);
    copies.replaceAll((date, day) -> new Day(day.volume, day.prices.clone()));
    return new PriceSeries(symbol, copies);
  }
}
