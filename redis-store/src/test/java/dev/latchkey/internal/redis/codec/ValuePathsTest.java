package dev.latchkey.internal.redis.codec;

import static dev.latchkey.internal.redis.codec.Fixtures.ALLOWING;
import static dev.latchkey.internal.redis.codec.Fixtures.roundTrip;
import static dev.latchkey.internal.redis.codec.RandomGraphs.describe;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The direct writer and reader agree with the general ones. */
class ValuePathsTest {
  private static final int SEEDS = 3000;

  private final ClassAllowList classes =
      new ClassAllowList(
          new DeclaredTypes(Object.class, Object.class),
          Map.of("allowed-packages", getClass().getPackageName()),
          Fixtures.LOADER);

  /** Its hash code changes as its set is filled. */
  static final class Team {
    final Set<Object> members = new HashSet<>();

    @Override
    public boolean equals(Object other) {
      return other == this;
    }

    @Override
    public int hashCode() {
      return members.size();
    }
  }

  @Test
  void randomGraphsHaveTheSameBytesAndCopiesOnEveryPath() throws Exception {
    int readDirectly = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Object value = RandomGraphs.create(seed);
      List<String> expected = describe(value);
      byte[] bytes = new ValueWriter(classes).encode(value);

      assertThat(DirectWriter.tryEncode(classes, value)).as("seed %d", seed).isEqualTo(bytes);
      assertThat(describe(new TwoStepReader(classes, bytes).readValue()))
          .as("seed %d", seed)
          .isEqualTo(expected);
      try {
        assertThat(describe(new DirectReader(classes, bytes).readValue()))
            .as("seed %d", seed)
            .isEqualTo(expected);
        readDirectly++;
      } catch (DirectReader.NeedsTwoSteps e) {
        assertThat(describe(ValueReader.decode(classes, bytes))).isEqualTo(expected);
      }
    }
    assertThat(readDirectly).isBetween(SEEDS / 2, SEEDS * 19 / 20);
  }

  @Test
  void aKeyWhoseHashCodeDependsOnAnEnclosingSetIsStillFound() {
    var outer = new Team();
    var inner = new Team();
    outer.members.add(List.of());
    outer.members.add(new RandomGraphs.Entity());
    outer.members.stream()
        .filter(RandomGraphs.Entity.class::isInstance)
        .forEach(entity -> ((RandomGraphs.Entity) entity).first = inner);
    inner.members.add(outer);

    Team copy = roundTrip(outer);

    Object entity = copy.members.stream().filter(m -> !(m instanceof List)).findAny().orElseThrow();
    assertThat(((Team) ((RandomGraphs.Entity) entity).first).members.contains(copy)).isTrue();
  }

  @Test
  void aMapOfAnySizeKeepsItsAccessOrder() {
    for (int size = 0; size < 4; size++) {
      for (boolean byAccess : List.of(true, false)) {
        var map = new LinkedHashMap<Integer, Integer>(4, 1, byAccess);
        IntStream.range(0, size).forEach(i -> map.put(i, i));

        var copy = roundTrip(map);
        assertThat(copy.keySet()).containsExactlyElementsOf(map.keySet());
        List.of(0, 9, 0).forEach(key -> copy.put(key, key));

        assertThat(List.copyOf(copy.keySet()).get(copy.size() - 1)).isEqualTo(byAccess ? 0 : 9);
      }
    }
  }

  @Test
  void theKeysOfRowsAreNotSpelledOutInEach() {
    List<Map<String, Integer>> rows = new ArrayList<>();
    IntStream.range(0, 100).forEach(i -> rows.add(Map.of("a_rather_long_column_name", i)));

    assertThat(ALLOWING.encodeValue(rows).length).isLessThan(900);
    assertThat(roundTrip(rows)).isEqualTo(rows);
  }

  @Test
  void threadsThatShareASlotDoNotSeeEachOthersBuffers() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(80);
    try {
      List<Callable<Boolean>> checks = new ArrayList<>();
      for (int i = 0; i < 4000; i++) {
        List<Object> value = List.of(("n" + i).repeat(i % 500), i);
        checks.add(() -> roundTrip(value).equals(value));
      }
      for (Future<Boolean> check : threads.invokeAll(checks)) {
        assertThat(check.get()).isTrue();
      }
    } finally {
      threads.shutdown();
    }
  }
}
