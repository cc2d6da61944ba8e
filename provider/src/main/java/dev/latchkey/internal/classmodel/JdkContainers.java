package dev.latchkey.internal.classmodel;

import static dev.latchkey.internal.classmodel.ClassShape.Trait.HASHED;
import static dev.latchkey.internal.classmodel.ClassShape.Trait.IMMUTABLE;

import dev.latchkey.internal.classmodel.ClassShape.Trait;
import dev.latchkey.internal.classmodel.ContainerShape.ShellFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's common collections, maps and holders, by exact class. The rarer ones need no entry:
 * they are {@code Serializable}, or {@link JdkViews views}.
 */
@SuppressWarnings({"JdkObsolete", "UnnecessaryLambda", "rawtypes", "unchecked"})
final class JdkContainers {
  private static final long LINK = HeapLayout.object(3, 0);
  private static final long HASH_NODE = HeapLayout.object(3, 4);
  private static final long LINKED_NODE = HeapLayout.object(5, 4);
  private static final long INNER_MAP =
      HeapLayout.instance(LinkedHashMap.class) + HeapLayout.object(1, 0);

  private static final IntToLongFunction ARRAY = HeapLayout::references;
  private static final IntToLongFunction GROWN_ARRAY = n -> HeapLayout.references(10L + n + n / 2);
  private static final IntToLongFunction LINKS = n -> n * LINK;
  private static final IntToLongFunction TABLE = n -> HeapLayout.table(n) + n * HASH_NODE;
  private static final IntToLongFunction LINKED_TABLE = n -> HeapLayout.table(n) + n * LINKED_NODE;
  private static final IntToLongFunction TREE = n -> n * LINKED_NODE;

  private static final Map<Class<?>, ClassShape> SHAPES = new HashMap<>();

  // A factory that takes any Object may be handed a view of its container.
  static {
    mutable(ArrayList.class, (Object list, int n) -> new ArrayList<>(n), ARRAY);
    mutable(Vector.class, (list, n) -> new Vector<>(n), GROWN_ARRAY);
    mutable(Stack.class, (list, n) -> new Stack<>(), GROWN_ARRAY);
    mutable(CopyOnWriteArrayList.class, (list, n) -> new CopyOnWriteArrayList<>(), ARRAY);
    mutable(ArrayDeque.class, (deque, n) -> new ArrayDeque<>(n), GROWN_ARRAY);
    mutable(LinkedList.class, (Object list, int n) -> new LinkedList<>(), LINKS);
    mutable(ConcurrentLinkedQueue.class, (queue, n) -> new ConcurrentLinkedQueue<>(), LINKS);
    mutable(ConcurrentLinkedDeque.class, (deque, n) -> new ConcurrentLinkedDeque<>(), LINKS);
    mutable(AtomicReference.class, (reference, n) -> new AtomicReference<>(), n -> 0);
    mutable(EnumMap.class, (map, n) -> map.clone(), n -> HeapLayout.references(32L + n));
    mutable(
        IdentityHashMap.class, (map, n) -> new IdentityHashMap<>(n), n -> 2 * HeapLayout.table(n));

    hashed(HashMap.class, (Object map, int n) -> new HashMap<>(HeapLayout.capacityFor(n)), TABLE);
    // Only a clone carries over whether the map is in access order.
    hashed(LinkedHashMap.class, (map, n) -> map.clone(), LINKED_TABLE);
    hashed(Hashtable.class, (map, n) -> new Hashtable<>(), TABLE);
    hashed(ConcurrentHashMap.class, (map, n) -> new ConcurrentHashMap<>(n), TABLE);
    hashed(TreeMap.class, (map, n) -> new TreeMap<>(map.comparator()), TREE);
    hashed(
        ConcurrentSkipListMap.class,
        (map, n) -> new ConcurrentSkipListMap<>(map.comparator()),
        TREE);
    hashed(
        HashSet.class,
        (Object set, int n) -> new HashSet<>(HeapLayout.capacityFor(n)),
        inMap(TABLE));
    hashed(
        LinkedHashSet.class,
        (Object set, int n) -> new LinkedHashSet<>(HeapLayout.capacityFor(n)),
        inMap(LINKED_TABLE));
    hashed(TreeSet.class, (set, n) -> new TreeSet<>(set.comparator()), inMap(TREE));
    hashed(
        ConcurrentSkipListSet.class,
        (set, n) -> new ConcurrentSkipListSet<>(set.comparator()),
        inMap(TREE));
    hashed(PriorityQueue.class, (queue, n) -> new PriorityQueue<>(queue.comparator()), GROWN_ARRAY);
  }

  static {
    for (Object list : List.of(List.of(), List.of(1))) {
      immutable(list, JdkContainers::listLike, ARRAY, IMMUTABLE);
    }
    for (Object set : List.of(Set.of(), Set.of(1))) {
      immutable(
          set,
          (source, parts) -> Set.of(parts),
          n -> HeapLayout.references(2L * n),
          IMMUTABLE,
          HASHED);
    }
    for (Object map : List.of(Map.of(), Map.of(1, 1))) {
      immutable(
          map,
          (source, parts) -> mapOf(parts),
          n -> HeapLayout.references(4L * n),
          IMMUTABLE,
          HASHED);
    }
    immutable(Collections.singletonList(1), (list, parts) -> Collections.singletonList(parts[0]));
    immutable(Collections.singleton(1), (set, parts) -> Collections.singleton(parts[0]));
    immutable(
        Collections.singletonMap(1, 1),
        (map, parts) -> Collections.singletonMap(parts[0], parts[1]));
    immutable(Optional.empty(), (optional, parts) -> Optional.ofNullable(parts[0]));
    SHAPES.put(Collections.emptyList().getClass(), LeafShape.WEIGHTLESS);
    SHAPES.put(Collections.emptySet().getClass(), LeafShape.WEIGHTLESS);
    SHAPES.put(Collections.emptyMap().getClass(), LeafShape.WEIGHTLESS);
  }

  private JdkContainers() {}

  static @Nullable ClassShape shapeOf(Class<?> type) {
    return SHAPES.get(type);
  }

  private static <T> void mutable(
      Class<T> type, ShellFactory<? super T> factory, IntToLongFunction contents, Trait... traits) {
    SHAPES.put(
        type,
        new ContainerShape(type, (ShellFactory<Object>) factory, weigher(type, contents), traits));
  }

  private static <T> void hashed(
      Class<T> type, ShellFactory<? super T> factory, IntToLongFunction contents) {
    mutable(type, factory, contents, HASHED);
  }

  private static void immutable(Object sample, BiFunction<Object, Object[], Object> factory) {
    immutable(sample, factory, n -> 0, IMMUTABLE);
  }

  private static void immutable(
      Object sample,
      BiFunction<Object, Object[], Object> factory,
      IntToLongFunction contents,
      Trait... traits) {
    BuiltShape.PartsReader reader;
    if (sample instanceof Optional) {
      reader = optional -> new Object[] {((Optional<?>) optional).orElse(null)};
    } else {
      reader = sample instanceof Map ? ContainerShape::keysAndValues : ContainerShape::elements;
    }
    Class<?> type = sample.getClass();
    SHAPES.put(
        type,
        new BuiltShape(
            reader, factory, weigher(type, contents), /* fixedPathStep= */ null, traits));
  }

  private static IntToLongFunction inMap(IntToLongFunction contents) {
    return n -> INNER_MAP + contents.applyAsLong(n);
  }

  private static ToLongFunction<Object> weigher(Class<?> type, IntToLongFunction contents) {
    long bytes = HeapLayout.instance(type);
    if (Map.class.isAssignableFrom(type)) {
      return map -> bytes + contents.applyAsLong(((Map<?, ?>) map).size());
    }
    return container -> bytes + contents.applyAsLong(HeapLayout.elementCount(container));
  }

  private static Object listLike(Object source, Object[] parts) {
    boolean admitsNull =
        Arrays.asList(parts).contains(null) || List.copyOf((List) source) != source;
    // Stream.toList makes the same class as List.of, but an instance that admits null.
    return admitsNull ? Arrays.stream(parts).toList() : List.of(parts);
  }

  private static Object mapOf(Object[] parts) {
    Map.Entry[] entries = new Map.Entry[parts.length / 2];
    Arrays.setAll(entries, i -> Map.entry(parts[2 * i], parts[2 * i + 1]));
    return Map.ofEntries(entries);
  }
}
