package dev.latchkey.internal.redis.codec;

import static dev.latchkey.internal.redis.codec.Fixtures.ALLOWING;
import static dev.latchkey.internal.redis.codec.Fixtures.hex;
import static dev.latchkey.internal.redis.codec.Fixtures.roundTrip;
import static dev.latchkey.internal.redis.codec.RandomGraphs.describe;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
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
  void bothReadersRefuseForgedMapsAndTrees() {
    int hashMap = 0x8a;
    List<ByteOutput> forged =
        List.of(
            parts(output().tag(hashMap), "a", 1, "b"),
            parts(output().tag(hashMap), "a", 1, "a", 2),
            parts(form("jackson2.array")),
            parts(form("jackson2.array"), "no factory"),
            parts(form("jackson2.array"), 1.5f, null),
            parts(form("jackson2.object"), "a", 1),
            parts(form("jackson2.object"), 1, 1, null),
            parts(form("jackson2.object"), "a", 1, "a", 2, null));

    assertThat(ALLOWING.decodeValue(parts(output().tag(hashMap), "a", 1).cut(0)))
        .isEqualTo(Map.of("a", 1));
    assertThat(ALLOWING.decodeValue(parts(form("jackson2.object"), "a", 1, null).cut(0)))
        .isEqualTo(JsonNodeFactory.instance.objectNode().put("a", 1));
    for (ByteOutput each : forged) {
      byte[] bytes = each.cut(0);
      assertThatThrownBy(() -> new DirectReader(classes, bytes).readValue(), hex(bytes))
          .isInstanceOf(RuntimeException.class);
      assertThatThrownBy(() -> new TwoStepReader(classes, bytes).readValue(), hex(bytes))
          .isInstanceOf(RuntimeException.class);
    }
  }

  @Test
  void aTreeThatTurnsOutNotToFitItsShortFormKeepsItsNulls() {
    var children = new LinkedHashMap<String, JsonNode>();
    children.put("node", NullNode.instance);
    children.put("none", null);
    ArrayNode tree = JsonNodeFactory.instance.arrayNode();
    tree.addObject().put("fits", 1);
    tree.add(new ObjectNode(JsonNodeFactory.instance, children));
    tree.addArray().add(new TextNode(null));

    ArrayNode copy = roundTrip(tree);

    assertThat(copy.get(0)).isEqualTo(tree.get(0));
    assertThat(copy.get(1).get("node")).isSameAs(NullNode.instance);
    assertThat(copy.get(1).size()).isEqualTo(2);
    assertThat(copy.get(1).has("none")).isFalse();
    assertThat(copy.get(2).get(0).isTextual()).isTrue();
    assertThat(copy.get(2).get(0).textValue()).isNull();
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

  private static ByteOutput output() {
    return new ByteOutput(Codecs.LARGEST_VALUE);
  }

  private static ByteOutput form(String name) {
    return output().tag(TypeTag.FORM, 0).text(name);
  }

  private static ByteOutput parts(ByteOutput header, Object... scalars) {
    header.unsigned(scalars.length);
    for (Object scalar : scalars) {
      if (scalar == null) {
        header.tag(TypeTag.NULL);
      } else {
        Scalars.of(scalar.getClass()).write(header, scalar);
      }
    }
    return header;
  }
}
