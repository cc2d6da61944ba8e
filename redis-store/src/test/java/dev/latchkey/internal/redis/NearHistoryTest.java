package dev.latchkey.internal.redis;

import static dev.latchkey.internal.redis.NearLedger.JVMS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.latchkey.internal.redis.FailoverHistoryTest.Servers;
import dev.latchkey.internal.redis.NearLedger.Count;
import dev.latchkey.internal.redis.NearLedger.Returned;
import dev.latchkey.redis.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Three JVMs read and write the same keys, two of them with a near cache, while they and their
 * server are made to fail. No read that began after a write had returned may find an older value:
 * {@link NearLedger} has the check. CONTRIBUTING.md describes the long form.
 */
@Timeout(3600)
class NearHistoryTest extends Managers {
  private static final int ROUNDS = Integer.getInteger("near.rounds", 0);
  private static final long SEED = Long.getLong("near.seed", 1);

  /** The JVMs before this one have a near cache. */
  private static final int PLAIN = JVMS - 1;

  /** What happens to a JVM that has a near cache. */
  private enum Mishap {
    NONE,
    STOPPED,
    KILLED,
    CUT_OFF
  }

  /** What happens to the server meanwhile. */
  private enum Loss {
    NONE,
    FLUSHED,
    RESTARTED
  }

  private record Round(Mishap mishap, Loss loss) {}

  private final Random random = new Random(SEED);
  private final Properties[] settings = new Properties[JVMS];
  private final OtherJvm[] jvms = new OtherJvm[JVMS];
  private final List<Proxy> proxies = new ArrayList<>();
  @TempDir private Path folder;
  private NearLedger ledger;

  @BeforeEach
  void openLedger() throws IOException {
    ledger = new NearLedger(folder.resolve("ledger"));
  }

  @Test
  void theLedgerKnowsAStaleReadFromOneThatOverlapsAWrite() {
    long old = ledger.nextTicket();
    long concurrent = ledger.nextTicket();
    ledger.stored(old);
    ledger.returned(0, concurrent, /* byTag= */ false);
    Returned during = ledger.returned(0);
    ledger.returned(0, ledger.nextTicket(), /* byTag= */ true);
    Returned afterRemovalByTag = ledger.returned(0);
    ledger.returned(0, ledger.nextTicket(), /* byTag= */ false);

    assertThat(ledger.noteRead(old, /* tagged= */ true, during)).isFalse();
    assertThat(ledger.noteRead(old, /* tagged= */ false, afterRemovalByTag)).isFalse();
    assertThat(ledger.noteRead(old, /* tagged= */ true, afterRemovalByTag)).isTrue();
    assertThat(ledger.noteRead(old, /* tagged= */ false, ledger.returned(0))).isTrue();
  }

  @Test
  void noReadIsStaleWhileJvmsAndTheirServerFail() throws Exception {
    RedisServer redis = closing(RedisServer.start());
    Properties properties = redis.properties();
    for (int jvm = 0; jvm < JVMS; jvm++) {
      proxies.add(closing(new Proxy(redis.port())));
      start(jvm, NearCaches.behind(proxies.get(jvm), properties));
    }
    for (Round round : rounds()) {
      int victim = random.nextInt(PLAIN);
      for (int tries = 1; !play(round, victim, redis); tries++) {
        assertThat(tries).as("tries of %s without near hits", round).isLessThan(20);
      }
    }
    awaitProgress(/* except= */ -1);
    for (NearWorkload.Kind kind : NearWorkload.Kind.values()) {
      await("a write of kind " + kind + " has returned", () -> ledger.total(kind) > 0);
    }
  }

  static Stream<Arguments> failovers() {
    String chosen = System.getProperty("failovers", "");
    return chosen.isEmpty()
        ? Stream.of(arguments(Servers.ONE_REPLICA, FailoverHistoryTest.Fault.PLANNED))
        : FailoverHistoryTest.everyFault(chosen);
  }

  @ParameterizedTest
  @MethodSource("failovers")
  void noReadIsStaleThroughAFailover(Servers servers, FailoverHistoryTest.Fault fault)
      throws Exception {
    Deployment redis = servers.start(this);
    Properties properties = RedisServer.properties(redis.address());
    for (int jvm = 0; jvm < JVMS; jvm++) {
      start(jvm, properties);
    }
    awaitProgress(/* except= */ -1);
    long[] before = totals(Count.NEAR_HITS);

    FailoverHistoryTest.failOver(redis, fault);
    long[] promoted = totals(Count.NEAR_HITS);
    awaitProgress(/* except= */ -1);
    awaitProgress(/* except= */ -1);

    long hits = IntStream.range(0, PLAIN).mapToLong(jvm -> promoted[jvm] - before[jvm]).sum();
    System.out.printf("%s, %s: %d near hits during the failover%n", servers, fault, hits);
    assertThat(hits).isPositive();
  }

  private List<Round> rounds() {
    List<Round> rounds = new ArrayList<>();
    for (Mishap mishap : Mishap.values()) {
      for (Loss loss : Loss.values()) {
        if (ROUNDS > 0 || loss == Loss.NONE || mishap == Mishap.CUT_OFF) {
          rounds.addAll(Collections.nCopies(Math.max(1, ROUNDS), new Round(mishap, loss)));
        }
      }
    }
    Collections.shuffle(rounds, random);
    return rounds;
  }

  /**
   * The mishap lasts until the other JVMs have had writes and near hits in spite of it. Returns
   * false if a JVM that was cut off had no hits, since the round has proved little then.
   */
  private boolean play(Round round, int victim, RedisServer redis) throws Exception {
    awaitProgress(/* except= */ -1);
    // A write just before a loss would wait for the victim's lease, and so hide a later one that
    // does not.
    ledger.holdWrites(round.loss() != Loss.NONE && (ROUNDS == 0 || random.nextBoolean()));
    Thread.sleep(50 + random.nextInt(50));
    switch (round.mishap()) {
      case NONE -> {}
      case STOPPED -> jvms[victim].freeze();
      case KILLED -> jvms[victim].close();
      case CUT_OFF -> proxies.get(victim).stall(true);
    }
    switch (round.loss()) {
      case NONE -> {}
      case FLUSHED -> redis.cli("FLUSHALL");
      case RESTARTED -> redis.restart();
    }
    ledger.holdWrites(false);
    long[] before = totals(Count.NEAR_HITS);
    awaitProgress(/* except= */ victim);
    long[] after = totals(Count.NEAR_HITS);
    switch (round.mishap()) {
      case NONE -> {}
      case STOPPED -> jvms[victim].thaw();
      case KILLED -> start(victim, settings[victim]);
      case CUT_OFF -> proxies.get(victim).stall(false);
    }
    long own = after[victim] - before[victim];
    long others = after[1 - victim] - before[1 - victim];
    System.out.printf("%s: %d near hits in its JVM, %d in the other%n", round, own, others);
    return own > 0 || round.mishap() != Mishap.CUT_OFF;
  }

  private void start(int jvm, Properties properties) throws IOException {
    settings[jvm] = properties;
    Properties its = with(with(properties, "store-timeout", "1s"), "hold-lease", "1s");
    its = with(with(its, "near-cache-lease", "800ms"), "defaults.near-cache", "" + (jvm < PLAIN));
    its.setProperty("workload.jvm", "" + jvm);
    its.setProperty("workload.seed", "" + random.nextLong());
    its.setProperty("workload.ledger", folder.resolve("ledger").toString());
    its.setProperty("workload.log", folder.resolve("log").toString());
    jvms[jvm] = closing(new OtherJvm(NearWorkload.class, its));
  }

  /** Waits until more writes have returned in each JVM, and then each near cache has had hits. */
  private void awaitProgress(int except) throws Exception {
    awaitMore(Count.WRITES, 3 * NearWorkload.WRITERS, JVMS, except);
    awaitMore(Count.NEAR_HITS, 2 * NearLedger.KEYS, PLAIN, except);
  }

  private void awaitMore(Count count, int more, int jvmCount, int except) throws Exception {
    long[] before = totals(count);
    for (int jvm : IntStream.range(0, jvmCount).filter(each -> each != except).toArray()) {
      await(
          "JVM %d has more %s".formatted(jvm, count),
          () -> ledger.total(jvm, count) >= before[jvm] + more);
    }
  }

  /** Fails as soon as any JVM has logged a stale read, or a failure that no fault explains. */
  private void await(String what, BooleanSupplier condition) throws Exception {
    Path log = folder.resolve("log");
    eventually(
        what,
        () -> {
          assertThat(Files.exists(log) ? Files.readString(log) : "").as("seed %d", SEED).isEmpty();
          return condition.getAsBoolean();
        });
  }

  private long[] totals(Count count) {
    return IntStream.range(0, JVMS).mapToLong(jvm -> ledger.total(jvm, count)).toArray();
  }
}
