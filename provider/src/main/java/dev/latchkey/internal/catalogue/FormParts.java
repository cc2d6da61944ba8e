package dev.latchkey.internal.catalogue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns collections into the flat parts of a {@link LibraryForm}, and back. */
final class FormParts {
  private FormParts() {}

  static Object[] elements(Object collection) {
    Collection<?> elements = (Collection<?>) collection;
    return elements.toArray(new Object[0]);
  }

  /** A map's keys and values in turn. */
  static Object[] pairs(Object map) {
    return pairsOf(((Map<?, ?>) map).entrySet());
  }

  static Object[] pairsOf(Object entries) {
    Object[] all = ((Collection<?>) entries).toArray();
    Object[] parts = new Object[2 * all.length];
    for (int i = 0; i < all.length; i++) {
      Map.Entry<?, ?> entry = (Map.Entry<?, ?>) all[i];
      parts[2 * i] = entry.getKey();
      parts[2 * i + 1] = entry.getValue();
    }
    return parts;
  }

  /** Settings such as a comparator come last, so that keys stay at the even positions. */
  static Object[] followedBy(Object[] parts, @Nullable Object setting) {
    Object[] all = Arrays.copyOf(parts, parts.length + 1);
    all[parts.length] = setting;
    return all;
  }

  static Object last(Object[] parts) {
    return parts[parts.length - 1];
  }

  static Object[] withoutLast(Object[] parts) {
    return Arrays.copyOf(parts, parts.length - 1);
  }

  static List<Map.Entry<Object, Object>> entries(Object[] pairs) {
    List<Map.Entry<Object, Object>> entries = new ArrayList<>(pairs.length / 2);
    for (int i = 0; i < pairs.length; i += 2) {
      entries.add(new AbstractMap.SimpleImmutableEntry<>(pairs[i], pairs[i + 1]));
    }
    return entries;
  }

  /** Puts the pairs into an empty map, and returns it. */
  @SuppressWarnings("unchecked")
  @CanIgnoreReturnValue
  static Object filled(Object map, Object[] pairs) {
    for (int i = 0; i < pairs.length; i += 2) {
      ((Map<Object, Object>) map).put(pairs[i], pairs[i + 1]);
    }
    return ofSize(map, pairs.length / 2);
  }

  /** Returns the set or map, unless it has dropped some of what it was given. */
  static Object ofSize(Object made, int expected) {
    int size = made instanceof Map<?, ?> map ? map.size() : ((Collection<?>) made).size();
    if (size != expected) {
      throw new RuleRefusal(
          "the copies of two of its keys or elements are equal, so one would be lost");
    }
    return made;
  }
}
