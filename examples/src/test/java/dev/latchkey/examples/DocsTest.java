package dev.latchkey.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual honest: its Java is taken from code that the build runs, and its links work. */
class DocsTest {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  private static final Pattern SAMPLE = Pattern.compile("(?s)```java\\R(.*?)```");
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:|#)([^)#]+)[^)]*\\)");
  private static final List<String> testedSources = new ArrayList<>();

  @BeforeAll
  static void readTestedSources() throws IOException {
    try (Stream<Path> files = Files.walk(ROOT)) {
      for (Path file : files.filter(DocsTest::isRunByTests).toList()) {
        testedSources.add(essence(Files.readString(file)));
      }
    }
  }

  static List<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(Stream.of(ROOT.resolve("README.md")), docs)
          .filter(page -> page.toString().endsWith(".md"))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everySampleStandsInTestedCode(Path page) throws IOException {
    List<String> untested =
        matches(SAMPLE, page).stream()
            .filter(sample -> testedSources.stream().noneMatch(s -> s.contains(essence(sample))))
            .toList();

    assertThat(untested).as("samples in %s", page).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsToAFile(Path page) throws IOException {
    assertThat(matches(LINK, page))
        .allSatisfy(link -> assertThat(page.resolveSibling(link)).exists());
  }

  @Test
  void theReadmeHasASampleAndLinksToEveryPage() throws IOException {
    Path readme = ROOT.resolve("README.md");
    List<Path> linked = new ArrayList<>(List.of(readme));
    matches(LINK, readme).forEach(link -> linked.add(ROOT.resolve(link)));

    assertThat(matches(SAMPLE, readme)).isNotEmpty();
    assertThat(linked).containsAll(pages());
  }

  private static List<String> matches(Pattern pattern, Path page) throws IOException {
    return pattern.matcher(Files.readString(page)).results().map(match -> match.group(1)).toList();
  }

  private static boolean isRunByTests(Path file) {
    String path = ROOT.relativize(file).toString().replace('\\', '/');
    return path.endsWith(".java") && (path.startsWith("examples/") || path.contains("/src/test/"));
  }

  /** Leaves out what the formatter and a sample's setting may change. */
  private static String essence(String code) {
    return code.replaceAll("(?m)^import .*$", "").replaceAll("\\s+", "");
  }
}
