package dev.latchkey.benchmarks.probes;

import static dev.latchkey.benchmarks.contenders.CacheSpec.Option.EXPIRE_AFTER_WRITE;
import static dev.latchkey.benchmarks.report.Section.LATENCY;
import static dev.latchkey.benchmarks.report.Section.MEMORY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.benchmarks.contenders.CacheSpec;
import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.report.Experiment;
import dev.latchkey.benchmarks.report.Figure;
import dev.latchkey.benchmarks.report.Row;
import dev.latchkey.benchmarks.report.Section;
import dev.latchkey.benchmarks.shapes.ValueShape;
import dev.latchkey.benchmarks.shapes.ValueShapes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A measurement that JMH cannot make, run in a JVM of its own. That JVM's collector is the serial
 * one, which accounts for every byte, and its young generation is large enough that no collection
 * falls into a run that times single calls.
 */
public record ForkedProbe(
    Section section,
    String name,
    @Nullable String shape,
    List<Row> rows,
    Function<Contender, double[]> body)
    implements Experiment {
  private static final int MILLION = 1_000_000;
  private static final String FIGURE = "figure ";

  private static final List<ForkedProbe> LISTED =
      List.of(
          memory(
              Row.of("bytes", "1,000,000 entries").withTarget(1),
              "1,000,000 entries",
              CacheSpec.of(MILLION)),
          memory(
              Row.of("bytes-small", "100,000 entries"),
              "100,000 entries",
              CacheSpec.of(MILLION / 10)),
          memory(
              Row.of("bytes-lifetime", "1,000,000 entries with a lifetime").withTarget(1),
              "With a lifetime",
              CacheSpec.of(MILLION, EXPIRE_AFTER_WRITE)),
          latency(
              "put-evicting",
              "put that evicts, 1,000,000 entries",
              /* target= */ 1,
              contender -> LatencyProbe.putUnderEviction(contender, MILLION)),
          latency(
              "get-expiring",
              "get while 1,000,000 entries expire",
              /* target= */ 0,
              contender -> LatencyProbe.getDuringExpiry(contender, MILLION)),
          contention("put-contended", "put", ContentionProbe::put),
          contention("miss-contended", "get, and put on a miss", ContentionProbe::miss));

  private static final List<ForkedProbe> ALL =
      Stream.concat(LISTED.stream(), ValueShapes.ALL.stream().map(ForkedProbe::memory)).toList();

  private static ForkedProbe memory(ValueShape<?> shape) {
    Row row = Row.of("bytes-" + shape.name(), shape.title()).withTarget(1.1);
    return new ForkedProbe(
        Section.SHAPE_MEMORY,
        row.id(),
        shape.name(),
        List.of(row),
        c -> new double[] {FootprintProbe.withValues(c, shape)});
  }

  private static ForkedProbe memory(Row full, String title, CacheSpec spec) {
    var rows = List.of(full, Row.of(full.id() + "-evicting", title + ", after as many evictions"));
    return new ForkedProbe(
        MEMORY, full.id(), null, rows, c -> FootprintProbe.fullThenEvicting(c, spec));
  }

  private static ForkedProbe latency(
      String name, String title, double target, Function<Contender, double[]> body) {
    var rows =
        List.of(
            Row.of(name, title + ": p99.9").withTarget(target),
            Row.of(name + "-max", title + ": longest"));
    return new ForkedProbe(LATENCY, name, null, rows, body);
  }

  private static ForkedProbe contention(
      String name, String title, Function<Contender, double[]> body) {
    String many = ContentionProbe.MANY + " threads";
    var rows =
        List.of(
            Row.of(name + "-few", title + ": CPU on " + ContentionProbe.FEW + " threads"),
            Row.of(name + "-many", title + ": CPU on " + many),
            Row.of(name + "-blocked", title + ": blocked on " + many));
    return new ForkedProbe(Section.CONTENTION, name, null, rows, body);
  }

  /** Returns the section's probes, of which there may be none. */
  public static List<Experiment> experiments(Section section) {
    return List.copyOf(ALL.stream().filter(probe -> probe.section == section).toList());
  }

  @Override
  public List<Figure> measure(Contender contender) throws IOException, InterruptedException {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:MarkSweepAlwaysCompactCount=1",
                "-Xms2g",
                "-Xmx2g",
                "-Xmn1200m",
                "-XX:"
                    + (section == LATENCY || section == Section.CONTENTION ? "+" : "-")
                    + "AlwaysPreTouch",
                "-cp",
                System.getProperty("java.class.path"),
                ForkedProbe.class.getName(),
                name,
                contender.name())
            .redirectErrorStream(true)
            .start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    if (child.waitFor() != 0) {
      throw new IOException("The probe's JVM failed:\n" + output);
    }
    return output
        .lines()
        .filter(line -> line.startsWith(FIGURE))
        .map(line -> Figure.of(Double.parseDouble(line.substring(FIGURE.length()))))
        .toList();
  }

  /** The child's entry point. It takes the names of a probe and a contender. */
  public static void main(String[] arguments) {
    ForkedProbe probe =
        ALL.stream().filter(p -> p.name.equals(arguments[0])).findAny().orElseThrow();
    for (double value : probe.body.apply(Contender.valueOf(arguments[1]))) {
      System.out.println(FIGURE + value);
    }
  }
}
