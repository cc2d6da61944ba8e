package dev.latchkey.internal.redis.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** Makes values with sharing and cycles, and describes them so that copies can be compared. */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete"})
final class RandomGraphs {
  private static final List<String> TEXTS =
      List.of("", "id", "name", "Aa", "BB", "naïve", "\u0080", "\ud83d", "😀", "x".repeat(31));

  static class Entity {
    static final Entity NOBODY = new Entity();

    Object second;
    Object first;
    long id;
    int count;
    double weight;
    float share;
    boolean active;
    char grade;

    @Override
    public boolean equals(Object other) {
      return other instanceof Entity that && id == that.id;
    }

    @Override
    public int hashCode() {
      return Long.hashCode(id);
    }
  }

  /** Its hook looks at a part, so in a cycle it needs the copier's order. */
  @SuppressWarnings("serial")
  static final class Hooked implements Serializable {
    private static final long serialVersionUID = 1;

    Object content;
    transient boolean sawContent = true;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      sawContent = content != null;
    }
  }

  record Pair(int size, Object content) {}

  private final Random random;
  private final List<Object> shareable = new ArrayList<>();
  private final List<Object> sharedKeys = new ArrayList<>();
  private final List<JsonNode> trees = new ArrayList<>();
  private int left;

  private RandomGraphs(long seed) {
    random = new Random(seed * 0x9e3779b97f4a7c15L);
    left = 1 << random.nextInt(10);
  }

  static Object create(long seed) {
    var graphs = new RandomGraphs(seed);
    List<Object> root = graphs.fill(new ArrayList<>());
    for (int i = seed % 16 == 0 ? graphs.random.nextInt(260) : 0; i > 0; i--) {
      root = new ArrayList<>(List.of(root));
    }
    return root;
  }

  private Object any() {
    if (left-- <= 0) {
      return leaf();
    }
    return switch (random.nextInt(20)) {
      case 0, 1 -> pick(shareable);
      case 2, 3, 4 -> entity();
      case 5 -> fill(new ArrayList<>());
      case 6 -> fill(new LinkedList<>());
      case 7 -> fill(new LinkedHashMap<>(4, 1, random.nextBoolean()));
      case 8 -> fill(random.nextBoolean() ? new HashMap<>() : new TreeMap<>(), /* texts= */ true);
      case 9 -> set();
      case 10 -> shared(new Pair(random.nextInt(), any()));
      case 11 -> shared(random.nextBoolean() ? List.of(1, List.of()) : Optional.ofNullable(any()));
      case 12 -> array();
      case 13 -> tree(3);
      case 14 -> hooked();
      case 15 -> wrapper();
      default -> leaf();
    };
  }

  private Object leaf() {
    return switch (random.nextInt(12)) {
      case 0 -> null;
      case 1 -> random.nextInt() >> random.nextInt(32);
      case 2 -> random.nextLong() >> random.nextInt(64);
      case 3 -> random.nextGaussian();
      case 4 -> random.nextBoolean();
      case 5 -> DayOfWeek.of(1 + random.nextInt(7));
      case 6 -> Instant.ofEpochSecond(random.nextInt());
      case 7 -> shared(new Date(random.nextInt()));
      case 8 -> Entity.NOBODY;
      case 9 -> shared("y".repeat(random.nextInt(70)) + pick(TEXTS));
      default -> pick(TEXTS);
    };
  }

  private Object key() {
    return switch (random.nextInt(8)) {
      case 0, 1 -> entity();
      case 2 -> sharedKeys.isEmpty() ? 0 : pick(sharedKeys);
      case 3 -> {
        Object key = new Pair(random.nextInt(), sharedKeys.isEmpty() ? 0 : pick(sharedKeys));
        sharedKeys.add(key);
        yield key;
      }
      default -> pick(TEXTS);
    };
  }

  private Entity entity() {
    Entity entity = shared(new Entity());
    entity.id = random.nextLong();
    entity.count = random.nextInt(300) - 150;
    entity.weight = random.nextDouble();
    entity.share = random.nextFloat();
    entity.active = random.nextBoolean();
    entity.grade = (char) random.nextInt();
    entity.first = any();
    entity.second = any();
    return entity;
  }

  private Hooked hooked() {
    Hooked hooked = shared(new Hooked());
    hooked.content = entity();
    return hooked;
  }

  private Object wrapper() {
    List<Object> inner = new ArrayList<>();
    inner.add(entity());
    return random.nextBoolean()
        ? Collections.unmodifiableList(inner)
        : Collections.synchronizedList(inner);
  }

  private Object[] array() {
    Object[] array = shared(new Object[random.nextInt(4)]);
    Arrays.setAll(array, i -> any());
    return array;
  }

  private List<Object> fill(List<Object> list) {
    shared(list);
    for (int i = random.nextInt(7); i > 0; i--) {
      list.add(any());
    }
    return list;
  }

  private Map<Object, Object> fill(Map<Object, Object> map) {
    return fill(map, /* texts= */ false);
  }

  private Map<Object, Object> fill(Map<Object, Object> map, boolean texts) {
    shared(map);
    for (int i = random.nextInt(6); i > 0; i--) {
      map.put(texts ? pick(TEXTS) : key(), any());
    }
    return map;
  }

  private Set<Object> set() {
    Set<Object> set = shared(new LinkedHashSet<>());
    for (int i = random.nextInt(5); i > 0; i--) {
      set.add(key());
    }
    return set;
  }

  private JsonNode tree(int levels) {
    var nodes = random.nextInt(9) == 0 ? new JsonNodeFactory(true) : JsonNodeFactory.instance;
    return switch (random.nextInt(levels > 0 ? 16 : 9)) {
      case 0 -> nodes.nullNode();
      case 1 -> nodes.numberNode(random.nextInt());
      case 2 -> nodes.numberNode((long) random.nextInt(9));
      case 3 -> nodes.numberNode(random.nextFloat());
      case 4 -> nodes.numberNode(random.nextDouble());
      case 5 -> nodes.numberNode(BigDecimal.valueOf(1990, 2));
      case 6 -> nodes.booleanNode(random.nextBoolean());
      case 7 -> nodes.textNode(pick(TEXTS));
      case 8 -> trees.isEmpty() || random.nextInt(8) > 0 ? nodes.missingNode() : pick(trees);
      case 9, 10, 11 -> {
        ArrayNode array = nodes.arrayNode();
        trees.add(array);
        random.ints(random.nextInt(4)).forEach(i -> array.add(tree(levels - 1)));
        yield array;
      }
      default -> {
        ObjectNode object =
            random.nextInt(9) == 0 ? new ObjectNode(nodes, new TreeMap<>()) : nodes.objectNode();
        trees.add(object);
        random.ints(random.nextInt(4)).forEach(i -> object.set(pick(TEXTS), tree(levels - 1)));
        yield object;
      }
    };
  }

  private <T> T shared(T object) {
    shareable.add(object);
    return object;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Every class, value and shared reference. Also checks that sets and maps find their keys. */
  static List<String> describe(Object root) {
    List<String> lines = new ArrayList<>();
    describe(root, new IdentityHashMap<>(), lines);
    return lines;
  }

  private static void describe(Object object, Map<Object, Integer> seen, List<String> lines) {
    Collection<?> parts = object == Entity.NOBODY ? null : partsOf(object);
    String type = object == null ? "" : object.getClass().getName();
    if (parts == null) {
      lines.add(type + " " + (object == Entity.NOBODY ? "nobody" : object));
    } else if (seen.putIfAbsent(object, seen.size()) != null) {
      lines.add("#" + seen.get(object));
    } else {
      lines.add(type + " of " + parts.size());
      parts.forEach(part -> describe(part, seen, lines));
    }
  }

  private static Collection<?> partsOf(Object object) {
    List<Object> parts = new ArrayList<>();
    if (object instanceof Entity e) {
      return Arrays.asList(e.id, e.count, e.weight, e.share, e.active, e.grade, e.first, e.second);
    } else if (object instanceof Hooked hooked) {
      return Arrays.asList(hooked.sawContent, hooked.content);
    } else if (object instanceof Pair pair) {
      return Arrays.asList(pair.size, pair.content);
    } else if (object instanceof Date date) {
      return List.of(date.getTime());
    } else if (object instanceof Optional<?> optional) {
      return optional.stream().toList();
    } else if (object instanceof Object[] array) {
      return Arrays.asList(array);
    } else if (object instanceof Map<?, ?> map) {
      var ordered = map.getClass() == HashMap.class ? new TreeMap<Object, Object>(map) : map;
      ordered.forEach((key, value) -> Collections.addAll(parts, key, value));
      assertThat(map.keySet().stream().allMatch(map::containsKey)).isTrue();
    } else if (object instanceof Collection<?> elements) {
      parts.addAll(elements);
      assertThat(elements instanceof List || elements.containsAll(parts)).isTrue();
    } else if (object instanceof JsonNode node && node.isContainerNode()) {
      node.fieldNames().forEachRemaining(parts::add);
      node.forEach(parts::add);
    } else {
      return null;
    }
    return parts;
  }
}
