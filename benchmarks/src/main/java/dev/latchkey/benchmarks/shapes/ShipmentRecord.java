package dev.latchkey.benchmarks.shapes;

import dev.latchkey.benchmarks.shapes.ArticleBean.Availability;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.List;
import java.util.TreeSet;
import java.util.UUID;

/** A small record whose collections are the JDK's less common ones. */
@SuppressWarnings("NonApiType") // Jackson must be told which collections to make.
record ShipmentRecord(
    UUID id,
    EnumMap<Availability, Integer> counts,
    TreeSet<LocalDate> days,
    ArrayDeque<ArticleBean> queue)
    implements Serializable {

  static ShipmentRecord create(long id) {
    var counts = new EnumMap<Availability, Integer>(Availability.class);
    counts.put(Availability.IN_STOCK, 5);
    counts.put(Availability.SOLD_OUT, 1);
    LocalDate first = LocalDate.ofEpochDay(20_000 + id % 1000);
    List<LocalDate> days = first.datesUntil(first.plusDays(5)).toList();
    return new ShipmentRecord(
        new UUID(id, ~id), counts, new TreeSet<>(days), new ArrayDeque<>(ArticleBean.list(id, 6)));
  }

  ShipmentRecord copy() {
    var beans = new ArrayDeque<ArticleBean>(queue.size());
    queue.forEach(bean -> beans.add(bean.copy()));
    return new ShipmentRecord(id, counts.clone(), new TreeSet<>(days), beans);
  }
}
