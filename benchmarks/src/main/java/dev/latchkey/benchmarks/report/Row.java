package dev.latchkey.benchmarks.report;

import dev.latchkey.benchmarks.contenders.Contender;
import org.jspecify.annotations.Nullable;

/**
 * One line of a table.
 *
 * @param id what its figures are kept under
 * @param target the ratio that Latchkey should reach, or zero for none
 * @param targetOver the column that the target is a ratio over, or null for the usual one
 * @param baseline the row whose Latchkey figure the ratio is over, or null for the best peer
 * @param detail true for a row that the manual and its chart leave out
 */
public record Row(
    String id,
    String title,
    double target,
    @Nullable Contender targetOver,
    @Nullable String baseline,
    boolean detail) {
  public static Row of(String id, String title) {
    return new Row(id, title, 0, null, null, false);
  }

  public Row withTarget(double ratio) {
    return new Row(id, title, ratio, targetOver, baseline, detail);
  }

  public Row withTargetOver(Contender reference, double ratio) {
    return new Row(id, title, ratio, reference, baseline, detail);
  }

  public Row comparedWith(String otherRow) {
    return new Row(id, title, target, targetOver, otherRow, detail);
  }

  public Row asDetail() {
    return new Row(id, title, target, targetOver, baseline, true);
  }
}
