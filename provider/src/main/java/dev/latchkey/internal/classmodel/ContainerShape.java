package dev.latchkey.internal.classmodel;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;

/**
 * A mutable array, collection, map or {@code AtomicReference}. A map's parts are its keys and
 * values in turn.
 */
public final class ContainerShape extends ClassShape {
  /** Makes a container with the settings of {@code source}: its comparator, say. */
  interface ShellFactory<T> {
    Object like(T source, int size);
  }

  private enum Kind {
    ARRAY,
    // The commonest collections, which are faster when they are not called through an interface.
    ARRAY_LIST,
    HASH_SET,
    COLLECTION,
    MAP,
    REFERENCE
  }

  private final Kind kind;
  private final ShellFactory<Object> factory;

  ContainerShape(
      Class<?> type,
      ShellFactory<Object> factory,
      ToLongFunction<Object> weigher,
      Trait... traits) {
    super(/* fixedBytes= */ 0, weigher, List.of(traits));
    this.factory = factory;
    if (Map.class.isAssignableFrom(type)) {
      kind = Kind.MAP;
    } else if (type == HashSet.class || type == LinkedHashSet.class) {
      kind = Kind.HASH_SET;
    } else if (Collection.class.isAssignableFrom(type)) {
      kind = type == ArrayList.class ? Kind.ARRAY_LIST : Kind.COLLECTION;
    } else {
      kind = type.isArray() ? Kind.ARRAY : Kind.REFERENCE;
    }
  }

  @Override
  public Object[] parts(Object source) {
    return switch (kind) {
      case ARRAY -> Arrays.copyOf((Object[]) source, ((Object[]) source).length, Object[].class);
      case ARRAY_LIST -> ((ArrayList<?>) source).toArray();
      case HASH_SET, COLLECTION -> elements(source);
      case MAP -> keysAndValues(source);
      case REFERENCE -> new Object[] {((AtomicReference<?>) source).get()};
    };
  }

  @Override
  public Object build(Object source, Object[] parts) {
    return fill(source, allocate(source, parts.length), parts);
  }

  /** Makes an empty container, or <i>shell</i>, that a cycle can refer to before it is filled. */
  public Object allocate(Object source, int partCount) {
    return factory.like(source, kind == Kind.MAP ? partCount / 2 : partCount);
  }

  /** Puts the parts into a shell in place of what it held, and returns it. */
  @SuppressWarnings("unchecked")
  public Object fill(Object source, Object shell, Object[] parts) {
    switch (kind) {
      case ARRAY -> System.arraycopy(parts, 0, shell, 0, parts.length);
      case ARRAY_LIST -> fill((ArrayList<Object>) shell, parts);
      case HASH_SET -> fill((HashSet<Object>) shell, parts);
      case COLLECTION -> fill((Collection<Object>) shell, parts);
      case MAP -> fill((Map<Object, Object>) shell, parts);
      case REFERENCE -> ((AtomicReference<Object>) shell).set(parts[0]);
    }
    return shell;
  }

  @SuppressWarnings("NonApiType")
  private static void fill(ArrayList<Object> list, Object[] elements) {
    list.clear();
    for (Object element : elements) {
      list.add(element);
    }
  }

  @SuppressWarnings("NonApiType")
  private static void fill(HashSet<Object> set, Object[] elements) {
    set.clear();
    for (Object element : elements) {
      set.add(element);
    }
    requireNoneLost(set.size(), elements.length);
  }

  private void fill(Collection<Object> collection, Object[] elements) {
    collection.clear();
    collection.addAll(Arrays.asList(elements));
    if (hashed) {
      requireNoneLost(collection.size(), elements.length);
    }
  }

  private static void fill(Map<Object, Object> map, Object[] parts) {
    map.clear();
    for (int i = 0; i < parts.length; i += 2) {
      map.put(parts[i], parts[i + 1]);
    }
    requireNoneLost(map.size(), parts.length / 2);
  }

  /** Refuses a set or map whose copy has fewer entries than it was given. */
  public static void requireNoneLost(int size, int expected) {
    if (size != expected) {
      throw new UnsupportedValueException(
          "the copies of two of its keys or elements are equal, so one would be lost"
              + " (was one changed after it was added, or does equals use a transient field?)");
    }
  }

  static Object[] elements(Object collection) {
    return ((Collection<?>) collection).toArray();
  }

  static Object[] keysAndValues(Object source) {
    // A walk through a concurrent map meets a key twice if it is removed and put back meanwhile.
    Map<?, ?> map =
        source instanceof ConcurrentHashMap<?, ?> live
            ? new LinkedHashMap<>(live)
            : (Map<?, ?>) source;
    Pairs pairs = new Pairs(map.size());
    map.forEach(pairs);
    return pairs.toArray();
  }

  /** Gathers a map's entries. A concurrent map may have more or fewer than it said. */
  private static final class Pairs implements BiConsumer<Object, Object> {
    private Object[] parts;
    private int count;

    Pairs(int expected) {
      parts = new Object[2 * expected];
    }

    @Override
    public void accept(Object key, Object value) {
      if (count == parts.length) {
        parts = Arrays.copyOf(parts, 2 * count + 2);
      }
      parts[count++] = key;
      parts[count++] = value;
    }

    Object[] toArray() {
      return count == parts.length ? parts : Arrays.copyOf(parts, count);
    }
  }
}
