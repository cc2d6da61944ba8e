package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.invoke.MethodType;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Configuration;

/** Checks what callers pass, before anything is changed. */
final class ArgumentChecks<K, V> {
  /** The commonest sets and maps, which need not be hashed again to find equal keys. */
  private static final Set<Class<?>> COMPARE_BY_EQUALS =
      Set.copyOf(
          Stream.of(
                  new HashSet<>(),
                  new LinkedHashSet<>(),
                  new HashMap<>(),
                  new HashMap<>().keySet(),
                  new LinkedHashMap<>(),
                  new LinkedHashMap<>().keySet(),
                  Set.of(),
                  Set.of(1),
                  Map.of(),
                  Map.of(1, 1))
              .map(Object::getClass)
              .toList());

  private final String cacheName;
  private final Class<?> keyType;
  private final Class<?> valueType;

  ArgumentChecks(String cacheName, Configuration<K, V> configuration) {
    this.cacheName = cacheName;
    this.keyType = boxed(configuration.getKeyType());
    this.valueType = boxed(configuration.getValueType());
  }

  /** Refuses what JCache calls an invalid configuration. */
  void checkConfiguration(CompleteConfiguration<K, V> configuration) {
    if (configuration.isWriteThrough() && configuration.getCacheWriterFactory() == null) {
      throw lacks("write-through", "setCacheWriterFactory");
    } else if (configuration.isReadThrough() && configuration.getCacheLoaderFactory() == null) {
      throw lacks("read-through", "setCacheLoaderFactory");
    }
  }

  /** Checks a key and value that are about to be stored. */
  void checkEntry(K key, V value) {
    check("key", keyType, requireNonNull(key, "key"));
    check("value", valueType, requireNonNull(value, "value"));
  }

  /** Returns the keys, each once even if the set does not compare them by {@code equals}. */
  List<K> keys(Set<? extends K> keys) {
    boolean distinct = COMPARE_BY_EQUALS.contains(requireNonNull(keys, "keys").getClass());
    return List.copyOf(distinct ? keys : new LinkedHashSet<K>(keys));
  }

  /** Returns the entries, with each key once even if the map does not compare them by equals. */
  Map<? extends K, ? extends V> entries(Map<? extends K, ? extends V> map) {
    boolean distinct = COMPARE_BY_EQUALS.contains(requireNonNull(map, "map").getClass());
    return distinct ? map : new LinkedHashMap<>(map);
  }

  void checkTypes(Class<?> wantedKeyType, Class<?> wantedValueType) {
    if (boxed(wantedKeyType) != keyType || boxed(wantedValueType) != valueType) {
      throw new ClassCastException(
          "Cache '%s' holds <%s, %s>, not <%s, %s>."
              .formatted(
                  cacheName,
                  keyType.getName(),
                  valueType.getName(),
                  wantedKeyType.getName(),
                  wantedValueType.getName()));
    }
  }

  /** Returns the nanoseconds of a lease or lifetime; one too long to count is endless. */
  long positive(String name, Duration duration) {
    if (requireNonNull(duration, name).isZero() || duration.isNegative()) {
      throw refuse(name, "positive", duration);
    }
    return NANOSECONDS.convert(duration);
  }

  long notNegative(String name, Duration duration) {
    if (requireNonNull(duration, name).isNegative()) {
      throw refuse(name, "zero or positive", duration);
    }
    return NANOSECONDS.convert(duration);
  }

  private IllegalArgumentException lacks(String feature, String setter) {
    return new IllegalArgumentException(
        "Cache '%s': %s would do nothing. Call %s, or switch it off."
            .formatted(cacheName, feature, setter));
  }

  private IllegalArgumentException refuse(String name, String wanted, Duration duration) {
    return new IllegalArgumentException(
        "Cache '%s': %s must be %s, but is %s.".formatted(cacheName, name, wanted, duration));
  }

  private void check(String role, Class<?> type, Object object) {
    if (!type.isInstance(object)) {
      throw new ClassCastException(
          "Cache '%s': a %s must be a %s, not a %s."
              .formatted(cacheName, role, type.getName(), object.getClass().getName()));
    }
  }

  private static Class<?> boxed(Class<?> type) {
    return type.isPrimitive() ? MethodType.methodType(type).wrap().returnType() : type;
  }
}
