package dev.latchkey.benchmarks.report;

import dev.latchkey.benchmarks.contenders.Contender;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Draws a section as SVG: a panel of bars for each row, from zero and on its own scale. There is no
 * background, and the colours are mid-tones, which read on a light page and on a dark one.
 */
final class SvgChart {
  private static final String TEXT = "#747d88";
  private static final String OURS = "#1f86e0";
  private static final String PEER = "#9aa3ad";

  private static final int COLUMNS = 2;
  private static final int TOP = 36;
  private static final int PANEL_WIDTH = 420;
  private static final int PANEL_MARGINS = 40;
  private static final int BAR_LEFT = 86;
  private static final int BAR_LENGTH = 270;
  private static final int BAR_PITCH = 19;

  private final StringBuilder svg = new StringBuilder();

  private SvgChart() {}

  static String of(Section section, List<Row> panels, SavedFigures results) {
    int width = COLUMNS * PANEL_WIDTH;
    int panelHeight = PANEL_MARGINS + BAR_PITCH * Math.max(4, section.contenders.size());
    int height = TOP + (panels.size() + COLUMNS - 1) / COLUMNS * panelHeight;
    var chart = new SvgChart();
    chart.svg.append("<svg xmlns='http://www.w3.org/2000/svg' role='img' font-size='13'");
    chart.svg.append(" font-family='Helvetica, Arial, sans-serif'");
    chart.svg.append(" width='" + width + "' viewBox='0 0 " + width + " " + height + "'>\n");
    chart.svg.append("<title>" + escape(section.caption()) + "</title>\n");
    chart.text(0, 16, TEXT, "font-size='15'", section.caption());
    for (int i = 0; i < panels.size(); i++) {
      Row row = panels.get(i);
      // A row that is compared with another shares its scale.
      double longest =
          panels.stream()
              .filter(other -> scaleOf(other).equals(scaleOf(row)))
              .flatMap(other -> results.of(other.id()).values().stream())
              .mapToDouble(Figure::value)
              .reduce(section == Section.ALLOCATION ? 1 : Double.MIN_VALUE, Math::max);
      int left = i % COLUMNS * PANEL_WIDTH;
      chart.panel(left, TOP + i / COLUMNS * panelHeight, row, results.of(row.id()), longest);
    }
    return chart.svg.append("</svg>\n").toString();
  }

  private static String scaleOf(Row row) {
    return row.baseline() == null ? row.id() : row.baseline();
  }

  private void panel(int left, int top, Row row, Map<Contender, Figure> figures, double longest) {
    text(left, top + 13, TEXT, "font-weight='bold'", row.title());
    int y = top + 22;
    for (var entry : figures.entrySet()) {
      boolean ours = entry.getKey() == Contender.LATCHKEY;
      String colour = ours ? OURS : TEXT;
      String weight = ours ? "font-weight='bold'" : "";
      int length = (int) Math.max(1, BAR_LENGTH * entry.getValue().value() / longest);
      text(left, y + 12, colour, weight, entry.getKey().title());
      svg.append(
          String.format(
              Locale.ROOT,
              "<rect x='%d' y='%d' width='%d' height='14' rx='2' fill='%s'/>\n",
              left + BAR_LEFT,
              y,
              length,
              ours ? OURS : PEER));
      text(left + BAR_LEFT + length + 6, y + 12, colour, weight, entry.getValue().rounded());
      y += BAR_PITCH;
    }
  }

  private void text(int x, int y, String colour, String attributes, String content) {
    svg.append("<text x='" + x + "' y='" + y + "' fill='" + colour + "' " + attributes + ">");
    svg.append(escape(content)).append("</text>\n");
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
