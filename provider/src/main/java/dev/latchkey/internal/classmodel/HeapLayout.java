package dev.latchkey.internal.classmodel;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** How many bytes HotSpot gives to objects, arrays, strings and hash tables. */
public final class HeapLayout {
  /** HotSpot sets this property only while it compresses references. */
  private static final int REFERENCE_BYTES =
      System.getProperty("java.vm.compressedOopsMode") == null ? 8 : 4;

  private static final int HEADER_BYTES = 12;
  private static final int ARRAY_HEADER_BYTES = 16;
  private static final int MAX_SCANNED_CHARS = 32;
  private static final long STRING_BYTES = object(1, 6);
  private static final Class<?> WIDE_CHARS = "€".chars().spliterator().getClass();

  public static final int BOXED_LONG = (int) object(0, Long.BYTES);

  private HeapLayout() {}

  static long object(int references, long primitiveBytes) {
    return align(HEADER_BYTES + (long) references * REFERENCE_BYTES + primitiveBytes);
  }

  /** The size of an instance, without what it refers to. */
  public static long instance(Class<?> type) {
    long bytes = 0;
    for (Field field : ClassAccess.allFields(type)) {
      bytes += slotBytes(field.getType());
    }
    return object(0, bytes);
  }

  public static long array(long length, int elementBytes) {
    return align(ARRAY_HEADER_BYTES + length * elementBytes);
  }

  static long array(Object array) {
    return array(Array.getLength(array), slotBytes(array.getClass().getComponentType()));
  }

  static long references(long length) {
    return array(length, REFERENCE_BYTES);
  }

  /** The table of a hash map that has grown to {@code entries}. */
  static long table(int entries) {
    return entries == 0 ? 0 : references(Long.highestOneBit(capacityFor(entries) * 2L - 1));
  }

  /** The capacity with which a hash map iterates in the order of one that grew to this size. */
  public static int capacityFor(int entries) {
    return Math.max(16, saturate((entries * 4L + 2) / 3));
  }

  public static long string(String text) {
    return STRING_BYTES + array(text.length(), isWide(text) ? 2 : 1);
  }

  /** The number of elements or entries, and 1 for a holder such as {@code Optional}. */
  public static int elementCount(Object container) {
    if (container instanceof Collection<?> collection) {
      return collection.size();
    } else if (container instanceof Object[] array) {
      return array.length;
    }
    return container instanceof Map<?, ?> map ? map.size() : 1;
  }

  /** A guess for a collection or map of unknown implementation, without its elements. */
  public static long unknownContainer(Object container) {
    long perElement = container instanceof List ? 2L * REFERENCE_BYTES : object(7, 4);
    return 128 + perElement * elementCount(container);
  }

  public static int saturate(long bytes) {
    return (int) Math.min(bytes, Integer.MAX_VALUE);
  }

  /** Whether a string takes two bytes a character. Its spliterator's class tells without a scan. */
  private static boolean isWide(String text) {
    if (text.length() > MAX_SCANNED_CHARS) {
      return text.chars().spliterator().getClass() == WIDE_CHARS;
    }
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > 0xFF) {
        return true;
      }
    }
    return false;
  }

  private static int slotBytes(Class<?> type) {
    if (!type.isPrimitive()) {
      return REFERENCE_BYTES;
    } else if (type == byte.class || type == boolean.class) {
      return 1;
    } else if (type == char.class || type == short.class) {
      return 2;
    }
    return type == int.class || type == float.class ? 4 : 8;
  }

  private static long align(long bytes) {
    return (bytes + 7) & ~7L;
  }
}
