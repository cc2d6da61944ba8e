package dev.latchkey.benchmarks.report;

import org.jspecify.annotations.Nullable;

/**
 * One line of a table.
 *
 * @param id what its figures are kept under
 * @param target the ratio that Latchkey should reach, or zero for none
 * @param baseline the row whose Latchkey figure the ratio is over, or null for the best peer
 * @param charted false for a detail that only the table shows
 */
public record Row(
    String id, String title, double target, @Nullable String baseline, boolean charted) {
  public static Row of(String id, String title) {
    return new Row(id, title, 0, null, true);
  }

  public Row withTarget(double ratio) {
    return new Row(id, title, ratio, baseline, charted);
  }

  public Row comparedWith(String otherRow) {
    return new Row(id, title, target, otherRow, charted);
  }

  public Row uncharted() {
    return new Row(id, title, target, baseline, false);
  }
}
