package dev.latchkey.internal.redis.codec;

import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.CopyPlan;
import dev.latchkey.internal.classmodel.PendingObject;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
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
import java.util.SortedMap;
import java.util.SortedSet;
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
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The JDK's containers that have a tag of their own in values. The copier knows how to take each
 * apart and make another like a sample, so this table only numbers them. Entries may be added, but
 * never changed.
 */
@SuppressWarnings("JdkObsolete")
final class Containers {
  /** A sorted container has {@code ordered}, which makes a sample with a comparator. */
  record Container(
      int tag,
      Object sample,
      @Nullable Function<@Nullable Comparator<Object>, Object> ordered,
      ClassShape shape,
      Blueprint blueprint) {

    Hashing hashing() {
      return blueprint.hashing();
    }

    Object[] partsOf(Object object) throws Exception {
      return shape.proxiedParts ? PendingObject.partsOf(object) : shape.parts(object);
    }

    /** Whether it is a wrapper whose monitor guards what it wraps. */
    boolean isSynchronized() {
      return tag >= SYNCHRONIZED && tag < SYNCHRONIZED + 8;
    }
  }

  private static final int IN_ACCESS_ORDER = 0x8f;
  private static final int UNMODIFIABLE = 0xb0;
  private static final int SYNCHRONIZED = 0xb8;
  private static final @Nullable Container[] BY_TAG = new Container[256];
  private static final Map<Class<?>, Container> BY_CLASS = new HashMap<>();

  static {
    add(0x80, new ArrayList<>(), new LinkedList<>(), new Vector<>(), new Stack<>());
    add(0x84, new CopyOnWriteArrayList<>(), new ArrayDeque<>());
    add(0x86, new ConcurrentLinkedQueue<>(), new ConcurrentLinkedDeque<>());
    add(0x88, new HashSet<>(), new LinkedHashSet<>(), new HashMap<>(), new LinkedHashMap<>());
    add(0x8c, new Hashtable<>(), new ConcurrentHashMap<>(), new IdentityHashMap<>());
    addOrdered(0x90, TreeSet::new);
    addOrdered(0x91, TreeMap::new);
    addOrdered(0x92, ConcurrentSkipListSet::new);
    addOrdered(0x93, ConcurrentSkipListMap::new);
    addOrdered(0x94, PriorityQueue::new);
    add(0x98, List.of(), Set.of(), Map.of());
    BY_CLASS.put(List.of(1).getClass(), BY_CLASS.get(List.of().getClass()));
    BY_CLASS.put(Set.of(1).getClass(), BY_CLASS.get(Set.of().getClass()));
    BY_CLASS.put(Map.of(1, 1).getClass(), BY_CLASS.get(Map.of().getClass()));
    add(0x9c, Collections.emptyList(), Collections.emptySet(), Collections.emptyMap());
    add(
        0xa0,
        Collections.singletonList(1),
        Collections.singleton(1),
        Collections.singletonMap(1, 1));
    add(0xa4, Map.entry(1, 1), new SimpleEntry<>(1, 1), new SimpleImmutableEntry<>(1, 1));
    add(0xa8, Optional.empty(), new AtomicReference<>(), Arrays.asList());
    add(
        UNMODIFIABLE,
        Collections.unmodifiableCollection(new ArrayList<>()),
        Collections.unmodifiableList(new ArrayList<>()),
        Collections.unmodifiableList(new LinkedList<>()),
        Collections.unmodifiableSet(new HashSet<>()),
        Collections.unmodifiableSortedSet(new TreeSet<String>()),
        Collections.unmodifiableMap(new HashMap<>()),
        Collections.unmodifiableSortedMap(new TreeMap<String, Object>()));
    add(
        SYNCHRONIZED,
        Collections.synchronizedCollection(new ArrayList<>()),
        Collections.synchronizedList(new ArrayList<>()),
        Collections.synchronizedList(new LinkedList<>()),
        Collections.synchronizedSet(new HashSet<>()),
        Collections.synchronizedSortedSet(new TreeSet<String>()),
        Collections.synchronizedMap(new HashMap<>()),
        Collections.synchronizedSortedMap(new TreeMap<String, Object>()));
  }

  // These two share their classes with entries above.
  private static final Container ACCESS_ORDERED =
      register(IN_ACCESS_ORDER, new LinkedHashMap<>(1, 0.75f, /* accessOrder= */ true), null);
  private static final Container LIST_WITH_NULLS =
      register(0x9b, Stream.of(1, 2, 3).toList(), null);

  private static final Class<?> N_COPIES = Collections.nCopies(2, 1).getClass();

  private Containers() {}

  static @Nullable Container tagged(int tag) {
    return BY_TAG[tag];
  }

  static @Nullable Container ofClass(Class<?> type) {
    return BY_CLASS.get(type);
  }

  /** The entry for an instance, given the entry for its class. */
  static Container variant(Container container, Object object) {
    if (object instanceof LinkedHashMap<?, ?> map) {
      return isAccessOrdered(map) ? ACCESS_ORDERED : container;
    }
    return object.getClass() == LIST_WITH_NULLS.sample.getClass() && admitsNull((List<?>) object)
        ? LIST_WITH_NULLS
        : container;
  }

  /** A view's contents in a container of this table, or null if the object is no view. */
  static @Nullable Object detach(Object object) throws Exception {
    if (object.getClass() == N_COPIES) { // Serialized, a few bytes could claim any length.
      ByteOutput.requireWithin(((List<?>) object).size(), Codecs.LARGEST_VALUE);
      return ((List<?>) object).stream().toList();
    }
    return PendingObject.detach(object);
  }

  static @Nullable Comparator<?> comparatorOf(Object ordered) {
    if (ordered instanceof SortedMap<?, ?> map) {
      return map.comparator();
    }
    return ordered instanceof SortedSet<?> set
        ? set.comparator()
        : ((PriorityQueue<?>) ordered).comparator();
  }

  /** No method reveals access order, so this tries it out on a clone. */
  @SuppressWarnings({"unchecked", "NonApiType", "ReturnValueIgnored"})
  private static boolean isAccessOrdered(LinkedHashMap<?, ?> map) {
    var trial = (Map<Object, Object>) map.clone();
    if (trial.size() < 2) {
      trial.put(new Object(), 1);
      trial.put(new Object(), 2);
    }
    Object eldest = trial.keySet().iterator().next();
    trial.get(eldest);
    return trial.keySet().iterator().next() != eldest;
  }

  /**
   * Tells a list from {@code Stream.toList} from one of {@code List.of}. They share a class, but
   * {@code List.copyOf} returns only the latter as it is.
   */
  @SuppressWarnings("ReferenceEquality")
  private static boolean admitsNull(List<?> list) {
    for (int i = 0; i < list.size(); i++) {
      if (list.get(i) == null) {
        return true;
      }
    }
    return List.copyOf(list) != list;
  }

  private static void add(int firstTag, Object... samples) {
    for (int i = 0; i < samples.length; i++) {
      BY_CLASS.put(samples[i].getClass(), register(firstTag + i, samples[i], null));
    }
  }

  private static void addOrdered(int tag, Function<@Nullable Comparator<Object>, Object> ordered) {
    Object sample = ordered.apply(null);
    BY_CLASS.put(sample.getClass(), register(tag, sample, ordered));
  }

  private static Container register(
      int tag, Object sample, @Nullable Function<@Nullable Comparator<Object>, Object> ordered) {
    InPlaceReader inPlace =
        tag == IN_ACCESS_ORDER ? null : InPlaceReaders.ofContainer(sample.getClass());
    var container =
        new Container(
            tag,
            sample,
            ordered,
            CopyPlan.of(sample.getClass()).shape,
            Blueprint.ofContainer(sample, Hashing.ofContainer(sample), inPlace));
    BY_TAG[tag] = container;
    return container;
  }
}
