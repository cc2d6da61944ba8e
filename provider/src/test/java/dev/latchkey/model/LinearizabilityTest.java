package dev.latchkey.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LockedWrites;
import dev.latchkey.internal.cache.CacheRuntime;
import dev.latchkey.internal.concurrent.ManagerThreads;
import dev.latchkey.internal.heap.UnsweptBackend;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.ChildJvm;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.MovedClock;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.cache.CacheManager;
import javax.cache.expiry.EternalExpiryPolicy;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Options;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Model checking explores interleavings but assumes sequential consistency. Stress meets the
 * processor's real memory model.
 */
public class LinearizabilityTest {
  private static final Map<Class<?>, Class<?>> SPECIFICATIONS =
      Map.of(
          Direct.class, Refusing.class,
          WrittenThrough.class, Refusing.class,
          BreakingLocks.class, Breaking.class);

  /** A cache asks its manager for nothing but the URI. */
  private static final CacheManager OWNER =
      (CacheManager)
          Proxy.newProxyInstance(
              CacheManager.class.getClassLoader(),
              new Class<?>[] {CacheManager.class},
              (proxy, method, arguments) -> Fixtures.NAME);

  /** Code that has no say in what an operation returns, where a switch of threads is wasted. */
  private static final Pattern BYSTANDERS =
      Pattern.compile(
          "dev\\.latchkey\\.(internal\\.(copy|classmodel|size|management|event)\\..*"
              + "|internal\\.heap\\.(budget|eviction)\\..*"
              + "|internal\\.heap\\.(ValueCopier|HeapChanges|Evictor|Occupancy|Ticker|ExpirySweeper|Alarms|SegmentTags|VersionCounter)"
              + "|internal\\.cache\\.(ArgumentChecks|ExpiryRules|TagRules)"
              + "|store\\.(Expiry|Intent|Outcome|CacheErrors|Write)|model\\.(Database|LinearizabilityTest))");

  /** Told of one processor, Lincheck parks rather than spins, and so bears a loaded machine. */
  @ParameterizedTest
  @CsvSource({"chosen races, 1", "random scenarios, 1", "stress, 2"})
  void everyHistoryIsLinearizable(String search, int processors) throws Exception {
    var options =
        List.of("-XX:ActiveProcessorCount=" + processors, "-XX:TieredStopAtLevel=1", "-Xmx512m");

    assertThat(ChildJvm.run(options, getClass(), search)).contains("all linearizable");
  }

  /** Lincheck rewrites classes and static state, so it gets a JVM to itself. */
  public static void main(String[] arguments) {
    switch (arguments[0]) {
      case "chosen races" -> {
        ModelCheckingOptions options = modelChecking().iterations(0).invocationsPerIteration(90);
        Races.all().forEach(options::addCustomScenario);
        check(Direct.class, options.minimizeFailedScenario(false));
      }
      case "random scenarios" -> {
        for (Class<?> cache : SPECIFICATIONS.keySet()) {
          check(cache, modelChecking().iterations(8).invocationsPerIteration(30));
        }
      }
      default -> {
        for (Class<?> cache : SPECIFICATIONS.keySet()) {
          check(cache, new StressOptions().iterations(30).invocationsPerIteration(60));
        }
      }
    }
    System.out.println("all linearizable");
  }

  private static void check(Class<?> cache, Options<?, ?> options) {
    options.sequentialSpecification(SPECIFICATIONS.get(cache));
    options.actorsBefore(1).threads(2).actorsPerThread(3).actorsAfter(2).check(cache);
  }

  private static ModelCheckingOptions modelChecking() {
    return new ModelCheckingOptions()
        .loopBound(100) // A new shard is published to each of 64 parts.
        .addGuarantee(
            forClasses("dev.latchkey.internal.heap.Claim").methods("spinUntilEnded").ignore())
        .addGuarantee(forClasses(name -> BYSTANDERS.matcher(name).matches()).allMethods().ignore());
  }

  private static LockingCache<Integer, Integer> real(LockedWrites lockedWrites, boolean writer) {
    var configuration =
        new LatchkeyConfiguration<Integer, Integer>()
            .setStoreByValue(false)
            .setClock(new MovedClock())
            .setLockedWrites(lockedWrites)
            .setCacheWriterFactory(Database::new)
            .setWriteThrough(writer);
    return new CacheRuntime<>(
            OWNER,
            "lincheck",
            configuration,
            new UnsweptBackend(),
            new ManagerThreads(null),
            /* sharedTypes= */ List.of(),
            () -> {})
        .start(plain -> plain);
  }

  private static LockingCache<Integer, Integer> model(boolean breaksLocks) {
    return ModelCache.over(
        new Model(new MovedClock(), new EternalExpiryPolicy(), breaksLocks, null), null);
  }

  public static final class Direct extends Operations {
    public Direct() {
      super(real(LockedWrites.REFUSE, false), false);
    }
  }

  public static final class WrittenThrough extends Operations {
    public WrittenThrough() {
      super(real(LockedWrites.REFUSE, true), false);
    }
  }

  public static final class BreakingLocks extends Operations {
    public BreakingLocks() {
      super(real(LockedWrites.BREAK_LOCK, false), true);
    }
  }

  public static final class Refusing extends Operations {
    public Refusing() {
      super(model(false), false);
    }
  }

  public static final class Breaking extends Operations {
    public Breaking() {
      super(model(true), true);
    }
  }
}
