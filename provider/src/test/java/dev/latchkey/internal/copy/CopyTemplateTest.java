package dev.latchkey.internal.copy;

import static dev.latchkey.support.Fixtures.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.latchkey.internal.copy.Copies.Box;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Date;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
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
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A copy by a template must be what the general copy would have made. */
@SuppressWarnings({"JavaUtilDate", "JdkObsolete"}) // People cache these too.
class CopyTemplateTest {
  record Pair(Object left, Object right) {}

  record Leaves(String text, Long number) {}

  /** Its constructor would lose elements if it were handed a set that is not yet filled. */
  record Defensive(Set<Object> members) {
    Defensive {
      members = new LinkedHashSet<>(members);
    }
  }

  /**
   * Every value goes through one copier, so each is copied by a template that others have widened.
   */
  @ParameterizedTest
  @ValueSource(ints = {1, 10, 3000})
  void theTwoWaysAgreeOnRandomGraphs(int valuesPerCopier) {
    Random random = new Random(valuesPerCopier);
    Copier copier = null;
    List<Object> stored = new ArrayList<>();
    int byTemplate = 0;
    for (int i = 0; i < 3000; i++) {
      if (i % valuesPerCopier == 0) {
        copier = new Copier("graphs");
        stored.clear();
      }
      Object graph = new Graph(random).any();
      try {
        stored.add(copier.copyIn(graph).value());
      } catch (CacheException cycleThroughADefensiveCopy) {
        continue;
      }
      for (Object each :
          List.of(stored.get(stored.size() - 1), stored.get(random.nextInt(stored.size())))) {
        Object value = contents(each);
        assertSameForm(value, copier.copy(value), copier.copyOut(each));
      }
      byTemplate += isCovered(stored.get(stored.size() - 1)) ? 1 : 0;
    }
    assertThat(byTemplate).isGreaterThan(1500);
  }

  /** Each value is put twice: before the template has learned it, and after. */
  @ParameterizedTest
  @ValueSource(ints = {1, 10, 1500})
  void aPutThroughATemplateAgreesOrGivesUp(int valuesPerCopier) throws Throwable {
    Random random = new Random(-valuesPerCopier);
    Copier copier = null;
    int fitted = 0;
    int sameWeight = 0;
    int learnedAtThePut = 0;
    for (int i = 0; i < 1500; i++) {
      copier = i % valuesPerCopier == 0 ? new Copier("graphs") : copier;
      Object graph = new Graph(random).any();
      Copier.Copy general;
      try {
        general = new Copier("general").copyIn(graph);
      } catch (CacheException cycleThroughADefensiveCopy) {
        continue;
      }
      for (int round = 0; round < 2; round++) {
        Copier.Copy fast;
        try {
          fast = copier.copyInByTemplate(graph);
        } catch (NotCoveredException e) {
          copier.copyOut(new Copier("unlearned").copyIn(graph).value());
          continue;
        }
        fitted += round;
        learnedAtThePut +=
            fast.value() instanceof StoredValue it && it.template != null ? round : 0;
        Object value = contents(fast.value());
        assertSameForm(graph, contents(general.value()), value);
        assertSameForm(value, copier.copy(value), copier.copyOut(fast.value()));
        // Only the general copy weighs a record of leaves again each time that it meets it.
        assertThat(fast.weight()).isLessThanOrEqualTo(general.weight());
        sameWeight += fast.weight() == general.weight() ? round : 0;
      }
    }
    assertThat(fitted).isGreaterThan(900);
    assertThat(sameWeight).isGreaterThan(fitted * 98 / 100);
    assertThat(learnedAtThePut).isGreaterThan(150);
  }

  @Test
  void threadsThatWidenOneTemplateAllGetSoundCopies() throws Exception {
    List<Copier> copiers = Stream.generate(() -> new Copier("graphs")).limit(10).toList();
    List<Callable<Void>> threads = new ArrayList<>();
    for (int seed : new int[] {1, 1, 2}) {
      threads.add(
          () -> {
            Random random = new Random(seed);
            for (int i = 0; i < 600; i++) {
              Copier copier = copiers.get(i / 60);
              Object graph = new Graph(random).any();
              Object stored;
              try {
                stored = copier.copyIn(graph).value();
              } catch (CacheException cycleThroughADefensiveCopy) {
                continue;
              }
              Object value = contents(stored);
              assertSameForm(graph, copier.copy(graph), value);
              assertSameForm(value, copier.copy(value), copier.copyOut(stored));
            }
            return null;
          });
    }
    ExecutorService pool = Executors.newFixedThreadPool(threads.size());
    try {
      for (Future<Void> result : pool.invokeAll(threads)) {
        result.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }

  @Test
  void everydayValuesAreCoveredAndImmutableOnesAreNotWrapped() {
    Copier copier = new Copier("values");
    Box parent = new Box("parent");
    parent.content = new HashSet<>(List.of(new Box("a", parent), new Box("b", parent)));
    Box product = new Box("product", new Date(0));
    List<Object> values =
        List.of(
            parent,
            new Pair(parent, Optional.of(parent)),
            Arrays.asList(new Box("a", product), new Box("b", product)),
            Collections.unmodifiableList(new ArrayList<>(List.of(product))),
            new TreeMap<>(Map.of("a", new LinkedHashMap<>(Map.of("b", new int[1])))),
            new EnumMap<>(Map.of(DayOfWeek.MONDAY, product, DayOfWeek.FRIDAY, 1)),
            new TreeSet<>(List.of("b", "a")),
            new TreeSet<>(List.of("b", "a")).descendingSet());

    for (Object value : values) {
      Object stored = copier.copyIn(value).value();
      assertSameForm(value, copier.copy(value), copier.copyOut(stored));
      assertThat(isCovered(stored)).as("%s is covered", value).isTrue();
    }
    Object immutable = new Pair(List.of(new Pair("a", 1)), Optional.empty());
    assertThat(copier.copyOut(copier.copyIn(immutable).value())).isSameAs(immutable);
  }

  @Test
  void theTemplateOfEntriesThatStayKeepsNoLoaderOfThoseThatHaveGone() throws Throwable {
    Copier copier = new Copier("shared");
    Object staying = copier.copyIn(new ArrayList<>(List.of(new Box("a")))).value();
    copier.copyOut(staying);

    List<Object> later = new ArrayList<>();
    WeakReference<ClassLoader> loader = copyFromOwnLoader(copier, later);

    eventually(
        "the loader is collected",
        () -> {
          System.gc();
          return loader.refersTo(null);
        });
    assertThat(copier.copyOut(staying)).isEqualTo(List.of(new Box("a")));
    assertThat(copier.copyOut(later.get(0))).isEqualTo(List.of(new Box("a")));
  }

  /** Adds to {@code later} an entry that is put through that loader's template, but is not its. */
  private static WeakReference<ClassLoader> copyFromOwnLoader(Copier copier, List<Object> later)
      throws Throwable {
    byte[] bytes;
    try (InputStream in = Box.class.getResourceAsStream("Copies$Box.class")) {
      bytes = in.readAllBytes();
    }
    var loader =
        new ClassLoader(Box.class.getClassLoader()) {
          final Class<?> box = defineClass(null, bytes, 0, bytes.length);
        };
    Object box = loader.box.getConstructor(String.class).newInstance("b");
    Object stored = copier.copyIn(new ArrayList<>(List.of(new Box("a"), box))).value();
    assertThat((List<?>) copier.copyOut(stored)).hasSize(2);
    assertThat(isCovered(stored)).isTrue();
    assertThat(isCovered(copier.copyInByTemplate(new ArrayList<>(List.of(box))).value())).isTrue();
    later.add(copier.copyInByTemplate(new ArrayList<>(List.of(new Box("a")))).value());
    return new WeakReference<>(loader);
  }

  private static Object contents(Object stored) {
    return stored instanceof StoredValue mutable ? mutable.value : stored;
  }

  private static boolean isCovered(Object stored) {
    if (!(stored instanceof StoredValue value) || value.template == CopyTemplate.NONE) {
      return false;
    }
    assertThatNoException().isThrownBy(() -> value.template.copyOut(value.value));
    return true;
  }

  private static void assertSameForm(Object original, Object general, Object fast) {
    var fastOf = new IdentityHashMap<Object, Object>();
    var generalOf = new IdentityHashMap<Object, Object>();
    Deque<Object[]> toCompare = new ArrayDeque<>();
    toCompare.add(new Object[] {original, general, fast});
    for (Object[] three = toCompare.poll(); three != null; three = toCompare.poll()) {
      if (three[1] == three[0]) {
        assertThat(three[2]).as("what one shares, so does the other").isSameAs(three[0]);
        continue;
      }
      assertThat(three[2] != three[0]).as("what one copies, so does the other").isTrue();
      assertThat(three[2].getClass()).isEqualTo(three[1].getClass());
      Object known = fastOf.put(three[1], three[2]);
      assertThat(known == null || known == three[2]).as("shared references stay shared").isTrue();
      Object image = generalOf.put(three[2], three[1]);
      assertThat(image == null || image == three[1]).as("distinct objects stay distinct").isTrue();
      if (known == null) {
        List<List<?>> members = Stream.of(three).<List<?>>map(CopyTemplateTest::members).toList();
        assertThat(members.get(2).size()).isEqualTo(members.get(1).size());
        for (int i = 0; i < members.get(1).size(); i++) {
          toCompare.add(
              new Object[] {members.get(0).get(i), members.get(1).get(i), members.get(2).get(i)});
        }
      }
    }
  }

  private static List<?> members(Object node) {
    if (node instanceof Box box) {
      return Arrays.asList(box.name, box.content);
    } else if (node instanceof Pair pair) {
      return List.of(pair.left, pair.right);
    } else if (node instanceof Defensive defensive) {
      return List.of(defensive.members);
    } else if (node instanceof Optional<?> optional) {
      return optional.stream().toList();
    } else if (node instanceof AtomicReference<?> reference) {
      return Arrays.asList(reference.get());
    } else if (node instanceof Set<?> set) {
      assertThat(set.stream().allMatch(set::contains)).as("a set finds its elements").isTrue();
      return List.copyOf(set);
    } else if (node instanceof Map<?, ?> map) {
      return members(map.keySet()).stream().flatMap(key -> Stream.of(key, map.get(key))).toList();
    } else if (node instanceof Object[] array) {
      return Arrays.asList(array);
    }
    return node instanceof List<?> list ? list : List.of();
  }

  /**
   * Immutable nodes refer to earlier ones. Mutable nodes are wired up last, mostly to earlier ones.
   */
  private static final class Graph {
    private final Random random;
    private final List<Object> nodes = new ArrayList<>();
    private final List<Box> boxes = new ArrayList<>();
    private final List<Runnable> wiring = new ArrayList<>();

    Graph(Random random) {
      this.random = random;
      nodes.add(box());
      for (int i = random.nextInt(25); i > 0; i--) {
        nodes.add(node());
      }
      wiring.forEach(Runnable::run);
    }

    Object any() {
      return nodes.get(nodes.size() - 1 - random.nextInt(1 + random.nextInt(nodes.size())));
    }

    private Box anyBox() {
      return boxes.get(random.nextInt(boxes.size()));
    }

    private Object node() {
      return switch (random.nextInt(30)) {
        case 0, 1 -> "text" + nodes.size();
        case 2, 3 -> new Pair(any(), any());
        case 4 -> List.of(any(), any());
        case 5 -> Optional.of(any());
        case 6 -> Map.of(anyBox(), any());
        case 7 -> filled(new ArrayList<>());
        case 8 -> filled(new LinkedList<>());
        case 9, 10 -> wired(new HashSet<>(), (set, any) -> set.addAll(List.of(anyBox(), anyBox())));
        case 11 -> Collections.unmodifiableList(filled(new ArrayList<>()));
        case 12 -> Arrays.asList(any(), any());
        case 13 ->
            wired(
                new HashMap<>(), (map, any) -> map.put(random.nextBoolean() ? anyBox() : "k", any));
        case 14 -> wired(new LinkedHashMap<>(), (map, any) -> map.put("k", any));
        case 15 -> wired(new Object[1], (array, any) -> array[0] = any);
        case 16 -> wired(new AtomicReference<>(), AtomicReference::set);
        case 17 -> new Defensive(Set.of(anyBox()));
        case 18 -> new Date(nodes.size());
        case 19 -> Collections.unmodifiableSet(new HashSet<>(List.of(anyBox(), anyBox())));
        case 20 -> Collections.synchronizedMap(new HashMap<>(Map.of(anyBox(), any())));
        case 21 -> Collections.unmodifiableList(filled(new LinkedList<>()));
        case 22 ->
            wired(new TreeMap<>(Map.<String, Object>of("z", 1)), (map, any) -> map.put("k", any));
        case 23 -> new Leaves("leaf".repeat(random.nextInt(100)), (long) nodes.size());
        case 24 -> BigDecimal.valueOf(nodes.size());
        case 25 -> filled(new CopyOnWriteArrayList<>());
        default -> box();
      };
    }

    private Box box() {
      Box box = wired(new Box("box" + nodes.size()), (it, any) -> it.content = any);
      boxes.add(box);
      return box;
    }

    private List<Object> filled(List<Object> list) {
      for (int i = random.nextInt(4); i > 0; i--) {
        wired(list, List::add);
      }
      return list;
    }

    private <T> T wired(T node, BiConsumer<T, Object> wire) {
      Object earlier = nodes.isEmpty() ? "leaf" : any();
      wiring.add(() -> wire.accept(node, random.nextInt(4) == 0 ? any() : earlier));
      return node;
    }
  }
}
