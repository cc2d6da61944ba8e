package dev.latchkey.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.redis.testing.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.jsr107.tck.testutil.ExcludeList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;

/** Fails the build if part of the TCK was not found, was skipped or was excluded. */
class TestCountTest {
  private static final String PASSED = "//testcase[not(skipped or failure or error)]";

  @ParameterizedTest(name = "{0}")
  @CsvSource({"heap, 480", "redis, 469", "near, 469"})
  void theWholeTckPassed(String run, int expected) throws Exception {
    if (!run.equals("heap")) {
      RedisServer.assumeInstalled();
    }
    Set<String> passed = passed(Path.of(System.getProperty("tck.reports"), run));

    assertThat(passed.size()).as("TCK tests passed on %s", run).isGreaterThanOrEqualTo(expected);
  }

  /** Leaves out the tests on the exclude list, which the TCK reports as passed. */
  private static Set<String> passed(Path folder) throws Exception {
    var xpath = XPathFactory.newInstance().newXPath().compile(PASSED);
    var passed = new HashSet<String>();
    try (var reports = Files.newDirectoryStream(folder, "TEST-*.xml")) {
      for (Path report : reports) {
        var source = new InputSource(report.toUri().toString());
        for (var node : xpath.evaluateExpression(source, XPathNodes.class)) {
          String type = ((Element) node).getAttribute("classname");
          String method = ((Element) node).getAttribute("name");
          Set<String> excluded = ExcludeList.INSTANCE.getExcludes(type);
          if (excluded == null || !excluded.contains(method)) {
            passed.add(type + "#" + method);
          }
        }
      }
    }
    return passed;
  }
}
