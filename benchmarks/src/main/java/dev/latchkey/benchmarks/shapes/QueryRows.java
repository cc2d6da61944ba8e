package dev.latchkey.benchmarks.shapes;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** The result of a native query: 200 rows of five columns, one of which is mutable. */
record QueryRows(List<Object[]> rows) implements Serializable {
  static QueryRows create(long id) {
    List<Object[]> rows = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      List<String> tags = new ArrayList<>(List.of("tag-" + i % 7));
      rows.add(new Object[] {i, "row-" + id + "-" + i, i / 8.0, i % 3 == 0, tags});
    }
    return new QueryRows(rows);
  }

  QueryRows copy() {
    List<Object[]> copies = new ArrayList<>(rows.size());
    for (Object[] row : rows) {
      Object[] copy = row.clone();
      copy[4] = new ArrayList<>((ArrayList<?>) row[4]);
      copies.add(copy);
    }
    return new QueryRows(copies);
  }
}
