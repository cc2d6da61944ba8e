package dev.latchkey.benchmarks.report;

import static dev.latchkey.benchmarks.contenders.Contender.LATCHKEY;

import dev.latchkey.benchmarks.contenders.Contender;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Writes a section's figures, or its targets, as a Markdown table. */
final class MarkdownTable {
  private MarkdownTable() {}

  /** Returns every contender's figures, with Latchkey's ratio over the best peer. */
  static String figures(Section section, List<Row> rows, SavedFigures results) {
    var text = new StringBuilder(section.caption()).append(".\n\n| Workload |");
    for (Contender contender : section.contenders) {
      text.append(' ').append(contender.title()).append(" |");
    }
    boolean ownBaseline = rows.stream().anyMatch(row -> row.baseline() != null);
    boolean noPeers =
        (section.contenders.contains(Contender.FLOOR) && !section.hasProviders())
            || section.contenders.contains(Contender.BY_REFERENCE);
    text.append(ownBaseline || noPeers ? " Ratio" : " Over the best peer").append(" |\n|---|");
    text.append("--:|".repeat(section.contenders.size() + 1)).append('\n');
    for (Row row : rows) {
      text.append("| ").append(title(row)).append(" |");
      for (Contender contender : section.contenders) {
        Figure figure = results.of(row.id()).get(contender);
        text.append(figure == null ? " |" : " " + figure + " |");
      }
      double ratio = ratio(section, row, results);
      text.append(Double.isNaN(ratio) ? "" : String.format(Locale.ROOT, " %.2fx", ratio));
      double aimedAt = ratioForTarget(section, row, results);
      if (row.targetOver() != null && !Double.isNaN(aimedAt)) {
        text.append(String.format(Locale.ROOT, " (%.2fx%s)", aimedAt, reference(row)));
      }
      text.append(" |\n");
    }
    return text.toString();
  }

  /** Returns whether each row's ratio reaches its target. */
  static String targets(Section section, List<Row> rows, SavedFigures results) {
    var text = new StringBuilder("| Workload | Target | Result |\n|---|--:|---|\n");
    for (Row row : rows) {
      double ratio = ratioForTarget(section, row, results);
      boolean met = section.higherIsBetter ? ratio >= row.target() : ratio <= row.target();
      String bound = (section.higherIsBetter ? "" : "at most ") + row.target();
      String result = Double.isNaN(ratio) ? "not compared" : met ? "met" : "**missed**";
      text.append(
          "| " + title(row) + " | " + bound + "x" + reference(row) + " | " + result + " |\n");
    }
    return text.toString();
  }

  private static String reference(Row row) {
    return row.targetOver() == null ? "" : " of " + row.targetOver().title();
  }

  private static double ratioForTarget(Section section, Row row, SavedFigures results) {
    if (row.targetOver() == null) {
      return ratio(section, row, results);
    }
    Figure ours = results.of(row.id()).get(LATCHKEY);
    Figure reference = results.of(row.id()).get(row.targetOver());
    return ours == null || reference == null ? Double.NaN : ours.value() / reference.value();
  }

  /** Returns NaN if there is nothing to compare, or if the reference is zero. */
  private static double ratio(Section section, Row row, SavedFigures results) {
    Map<Contender, Figure> figures = results.of(row.id());
    String baseline = row.baseline();
    DoubleSummaryStatistics others =
        (baseline == null ? figures : results.of(baseline))
            .entrySet().stream()
                .filter(entry -> (entry.getKey() == LATCHKEY) == (baseline != null))
                .filter(entry -> entry.getKey() != Contender.FLOOR || !section.hasProviders())
                .mapToDouble(entry -> entry.getValue().value())
                .summaryStatistics();
    double best = section.higherIsBetter ? others.getMax() : others.getMin();
    Figure ours = figures.get(LATCHKEY);
    return ours == null || others.getCount() == 0 || best == 0 ? Double.NaN : ours.value() / best;
  }

  private static String title(Row row) {
    return row.title().replace("|", "\\|");
  }
}
