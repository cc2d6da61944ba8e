package dev.latchkey.benchmarks.report;

import static dev.latchkey.benchmarks.contenders.Contender.CACHE2K;
import static dev.latchkey.benchmarks.contenders.Contender.CAFFEINE;
import static dev.latchkey.benchmarks.contenders.Contender.FLOOR;
import static dev.latchkey.benchmarks.contenders.Contender.LATCHKEY;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;

class SectionReportTest {
  private static final Row ROW = Row.of("row", "a <b> & c").withTarget(1.5);

  @TempDir Path folder;

  @Test
  void comparesARateWithTheHighestPeer() throws IOException {
    assertThat(measured(Section.CORE).write())
        .contains("| 30.0 ±10% | 10.0 | 25.0 | | | 1.20x |\n", "| 1.5x | **missed** |");
  }

  @Test
  void theFloorIsNoPeerButATargetMayBeOverIt() throws IOException {
    Row row = ROW.withTargetOver(FLOOR, 0.7);
    var report = new SectionReport(folder, Section.CORE, List.of(row));
    report.put(row, LATCHKEY, Figure.of(30));
    report.put(row, CACHE2K, Figure.of(20));
    report.put(row, FLOOR, Figure.of(50));

    assertThat(report.write())
        .contains("| 1.50x (0.60x of Floor) |\n", "| 0.7x of Floor | **missed** |");
  }

  @Test
  void comparesACostWithTheLowestPeer() throws IOException {
    assertThat(measured(Section.MEMORY).write())
        .contains("| 3.00x |\n", "| at most 1.5x | **missed** |");
  }

  @Test
  void comparesARowWithItsBaseline() throws IOException {
    Row followed = Row.of("followed", "followed").comparedWith(ROW.id()).withTarget(0.5);
    var report = new SectionReport(folder, Section.FEED, List.of(ROW, followed));
    report.put(ROW, LATCHKEY, Figure.of(10));
    report.put(followed, LATCHKEY, Figure.of(6));

    assertThat(report.write())
        .contains("| 0.60x |\n", "| followed | 0.5x | met |", "| 1.5x | not compared |");
  }

  @Test
  void aLaterRunReplacesOnlyItsOwnFiguresAndTable() throws IOException {
    Path page = Files.createDirectory(folder.resolve("docs")).resolve("performance.md");
    Files.writeString(page, "Before\n<!-- core -->\n<!-- /core -->\nAfter\n");
    measured(Section.CORE).write();

    var later = new SectionReport(folder, Section.CORE, List.of(ROW));
    later.put(ROW, LATCHKEY, Figure.of(50));
    later.write();

    assertThat(Files.readString(page))
        .startsWith("Before\n")
        .contains("| 50.0 | 10.0 | 25.0 | | | 2.00x |\n")
        .doesNotContain("30.0")
        .endsWith("\nAfter\n");
    assertThat(Files.readString(folder.resolve("benchmarks/targets.md")))
        .containsOnlyOnce("| 1.5x | met |")
        .doesNotContain("missed");
  }

  @Test
  void theManualShowsALossButNoTarget() throws IOException {
    measured(Section.MEMORY).write();

    assertThat(Files.readString(folder.resolve("docs/performance.md")))
        .contains("| 3.00x |")
        .doesNotContain("Target", "missed");
    assertThat(Files.readString(folder.resolve("benchmarks/targets.md"))).contains("**missed**");
    assertThat(folder.resolve("benchmarks/details.md")).doesNotExist();
  }

  @Test
  void drawsBarsInProportion() throws Exception {
    measured(Section.CORE).write();

    var bars =
        DocumentBuilderFactory.newDefaultInstance()
            .newDocumentBuilder()
            .parse(folder.resolve("docs/benchmarks/core.svg").toFile())
            .getElementsByTagName("rect");
    int thirty = Integer.parseInt(((Element) bars.item(0)).getAttribute("width"));
    int ten = Integer.parseInt(((Element) bars.item(1)).getAttribute("width"));
    assertThat(ten).isEqualTo(thirty / 3);
  }

  private SectionReport measured(Section section) throws IOException {
    var report = new SectionReport(folder, section, List.of(ROW));
    report.put(ROW, LATCHKEY, new Figure(30, 3));
    report.put(ROW, CAFFEINE, Figure.of(10));
    report.put(ROW, CACHE2K, Figure.of(25));
    return report;
  }
}
