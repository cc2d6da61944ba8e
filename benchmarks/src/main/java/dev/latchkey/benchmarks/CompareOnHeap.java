package dev.latchkey.benchmarks;

import dev.latchkey.benchmarks.contenders.Contender;
import dev.latchkey.benchmarks.probes.ForkedProbe;
import dev.latchkey.benchmarks.report.Experiment;
import dev.latchkey.benchmarks.report.Figure;
import dev.latchkey.benchmarks.report.Row;
import dev.latchkey.benchmarks.report.Section;
import dev.latchkey.benchmarks.report.SectionReport;
import dev.latchkey.benchmarks.shapes.ValueShape;
import dev.latchkey.benchmarks.shapes.ValueShapes;
import dev.latchkey.benchmarks.throughput.JmhRunner;
import dev.latchkey.benchmarks.traces.RecordedTraces;
import dev.latchkey.benchmarks.traces.ShiftingTrace;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line of the comparison. */
@Command(
    name = "benchmarks/compare",
    description = "Compares Latchkey with Caffeine, cache2k and Ehcache, all through JCache.",
    sortOptions = false)
@SuppressWarnings("FieldCanBeFinal") // picocli sets the fields.
public final class CompareOnHeap implements Callable<Integer> {
  private static final double FULL_SECONDS = 2;

  @Option(
      names = "--traces",
      paramLabel = "FOLDER",
      description = "Traces to replay: .txt or .txt.gz files with one decimal key a line.")
  private @Nullable Path traces;

  @Option(
      names = "--sections",
      split = ",",
      paramLabel = "NAME",
      description = "Any of: ${COMPLETION-CANDIDATES}.")
  private List<Section> sections = List.of(Section.values());

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "NAME",
      description = "Any that --list shows.")
  private List<String> workloads = List.of();

  @Option(
      names = "--shapes",
      split = ",",
      paramLabel = "NAME",
      description = "Only the workloads on these shapes of value, which --list shows.")
  private List<String> shapes = List.of();

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description =
          "Any of: latchkey, caffeine, cache2k, ehcache, floor, by_reference, serialization, jackson.")
  private List<Contender> contenders = List.of(Contender.values());

  @Option(
      names = "--seconds",
      description =
          "JMH's time to measure a figure, halved in some sections. Default: ${DEFAULT-VALUE}.")
  private double seconds = FULL_SECONDS;

  @Option(
      names = "--forks",
      description = "JMH's JVMs a figure, tripled for some in core. Default: 1.")
  private int forks = 1;

  @Option(
      names = "--profiler",
      paramLabel = "NAME",
      description = "A JMH profiler, such as stack, gc or jfr:dir=DIR.")
  private List<String> profilers = List.of();

  @Option(names = "--jvm-argument", paramLabel = "FLAG", description = "A flag for JMH's JVMs.")
  private List<String> jvmArguments = List.of();

  @Option(
      names = "--out",
      paramLabel = "FOLDER",
      description =
          "Holds docs/ and benchmarks/. Default: the current folder, or benchmarks/target/trial for a run that is shortened, profiled, given JVM flags or leaves out a contender.")
  private @Nullable Path out;

  @Option(names = "--list", description = "Show the workloads and run nothing.")
  private boolean list;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this text.")
  boolean help;

  @SuppressWarnings("NullAway.Init")
  @Spec
  private CommandSpec command;

  private boolean failed;

  public static void main(String[] arguments) {
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    return new CommandLine(new CompareOnHeap())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(
            (failure, line, parsed) -> {
              if (!(failure instanceof IOException) || failure.getCause() != null) {
                throw failure;
              }
              line.getErr().println(failure.getMessage());
              return 1;
            });
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!(seconds >= 0.001) || forks < 1) {
      throw refusal("--seconds must be at least 0.001, and --forks at least 1");
    }
    Map<Section, List<Experiment>> plan = new EnumMap<>(Section.class);
    for (Section section : sections) {
      plan.put(section, experiments(section));
    }
    List<String> known = plan.values().stream().flatMap(all -> names(all).stream()).toList();
    for (String workload : workloads) {
      if (!known.contains(workload)) {
        throw refusal("Unknown workload '" + workload + "'. These sections have " + known);
      }
    }
    List<String> knownShapes = ValueShapes.ALL.stream().map(ValueShape::name).toList();
    if (!knownShapes.containsAll(shapes)) {
      throw refusal("Unknown shape among " + shapes + ". There are " + knownShapes);
    }
    if (list) {
      console().println("--shapes: " + String.join(", ", knownShapes));
    }
    if (traces == null
        && shapes.isEmpty()
        && plan.containsKey(Section.TRACES)
        && workloads.isEmpty()) {
      console().println("The section traces is left out: it needs --traces FOLDER.");
    }
    for (var section : plan.entrySet()) {
      if (list) {
        console().println(section.getKey() + ": " + String.join(", ", names(section.getValue())));
      } else if (section.getValue().stream().anyMatch(this::isChosen)) {
        run(section.getKey(), section.getValue());
      }
    }
    return failed ? 1 : 0;
  }

  private List<Experiment> experiments(Section section) throws IOException {
    var jmh = new JmhRunner(seconds, forks, profilers, jvmArguments);
    List<Experiment> experiments = new ArrayList<>(jmh.experiments(section));
    experiments.addAll(ForkedProbe.experiments(section));
    if (section == Section.TRACES && traces != null) {
      experiments.add(new ShiftingTrace());
      experiments.add(new RecordedTraces(traces));
    }
    return experiments;
  }

  private void run(Section section, List<Experiment> experiments)
      throws IOException, InterruptedException {
    List<Row> rows = experiments.stream().flatMap(each -> each.rows().stream()).toList();
    var report = new SectionReport(folder(section), section, rows);
    String table = "";
    for (Experiment experiment : experiments.stream().filter(this::isChosen).toList()) {
      for (Contender contender :
          contenders.stream()
              .filter(section.contenders::contains)
              .filter(experiment::appliesTo)
              .toList()) {
        console().printf("%s, %s: ", experiment.name(), contender.title()).flush();
        List<Figure> figures = measure(experiment, contender);
        for (int i = 0; i < figures.size(); i++) {
          report.put(experiment.rows().get(i), contender, figures.get(i));
        }
      }
      table = report.write(); // A run that is cut short keeps the rows that it finished.
    }
    console().printf("%sWritten under %s%n%n", table, folder(section)).flush();
  }

  /** A contender that fails on one shape leaves the other shapes to be measured. */
  private List<Figure> measure(Experiment experiment, Contender contender)
      throws IOException, InterruptedException {
    try {
      List<Figure> figures = experiment.measure(contender);
      console().println(figures.get(0));
      return figures;
    } catch (IOException e) {
      if (experiment.shape() == null) {
        throw e;
      }
      failed = true;
      console().println(e.getMessage());
      return List.of();
    }
  }

  /** Only figures measured in full, with the peers in the same run, go into the manual. */
  private Path folder(Section section) {
    if (out != null) {
      return out;
    }
    boolean full =
        seconds >= FULL_SECONDS
            && contenders.containsAll(section.contenders)
            && profilers.isEmpty()
            && jvmArguments.isEmpty();
    return Path.of(full ? "." : "benchmarks/target/trial");
  }

  private boolean isChosen(Experiment experiment) {
    String shape = experiment.shape();
    return (workloads.isEmpty() || workloads.contains(experiment.name()))
        && (shapes.isEmpty() || (shape != null && shapes.contains(shape)));
  }

  private static List<String> names(List<Experiment> experiments) {
    return experiments.stream().map(Experiment::name).toList();
  }

  private PrintWriter console() {
    return command.commandLine().getOut();
  }

  private ParameterException refusal(String message) {
    return new ParameterException(command.commandLine(), message);
  }
}
