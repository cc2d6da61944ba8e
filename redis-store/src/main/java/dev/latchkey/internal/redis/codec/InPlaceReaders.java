package dev.latchkey.internal.redis.codec;

import static java.lang.invoke.MethodType.methodType;

import dev.latchkey.internal.catalogue.Abbreviation;
import dev.latchkey.internal.classmodel.ContainerShape;
import dev.latchkey.internal.classmodel.HeapLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@link InPlaceReader}s, for the objects that most values are made of. */
final class InPlaceReaders {
  private InPlaceReaders() {}

  /** For a container of this class with the default settings, or null if there is none. */
  static @Nullable InPlaceReader ofContainer(Class<?> type) {
    if (type == ArrayList.class) {
      return InPlaceReaders::readList;
    } else if (type == HashMap.class) {
      return (node, reader) -> readMap(new HashMap<>(capacity(node)), node, reader);
    } else if (type == LinkedHashMap.class) {
      return (node, reader) -> readMap(new LinkedHashMap<>(capacity(node)), node, reader);
    }
    return null;
  }

  static InPlaceReader ofArray(Class<?> component) {
    return (node, reader) -> {
      var array = (Object[]) Array.newInstance(component, node.parts);
      node.made = array;
      for (int i = 0; i < array.length; i++) {
        array[i] = reader.next();
      }
    };
  }

  static InPlaceReader ofAbbreviation(Abbreviation form) {
    return form.isMap
        ? (node, reader) -> readMembers(form, node, reader)
        : (node, reader) -> readElements(form, node, reader);
  }

  /** Composes code for one class, or returns null if a constructor or hook must see its fields. */
  static @Nullable InPlaceReader ofFields(ClassSchema schema) throws ReflectiveOperationException {
    var lookup = MethodHandles.lookup();
    MethodHandle announce =
        lookup.findStatic(
            InPlaceReaders.class,
            "announce",
            methodType(void.class, Object.class, Object.class, Object.class));
    MethodHandle next = lookup.findVirtual(DirectReader.class, "next", methodType(Object.class));
    MethodHandle filler =
        schema.model.filler(
            schema.storedFields(), announce, MethodHandles.dropArguments(next, 1, Object.class));
    return filler == null ? null : (node, reader) -> fill(filler, node, reader);
  }

  private static void fill(MethodHandle filler, ValueNode node, DirectReader reader)
      throws Exception {
    try {
      Object unused = (Object) filler.invokeExact((Object) reader, (Object) node);
    } catch (Exception | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new UndeclaredThrowableException(e);
    }
  }

  @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // It is looked up by name.
  private static void announce(Object shell, Object reader, Object node) {
    ((ValueNode) node).made = shell;
  }

  private static void readList(ValueNode node, DirectReader reader) throws Exception {
    var list = new ArrayList<@Nullable Object>(node.parts);
    node.made = list;
    for (int left = node.parts; left > 0; left--) {
      list.add(reader.next());
    }
  }

  private static int capacity(ValueNode map) {
    return HeapLayout.capacityFor(map.parts / 2);
  }

  /** Only a leaf can be hashed at once, so at any other key the map goes by its parts after all. */
  @SuppressWarnings("NonApiType")
  private static void readMap(
      HashMap<@Nullable Object, @Nullable Object> map, ValueNode node, DirectReader reader)
      throws Exception {
    if (node.parts % 2 != 0) {
      throw ByteInput.corrupt();
    }
    node.made = map;
    for (int entries = 0; entries < node.parts / 2; entries++) {
      Object key = reader.nextKey();
      if (key instanceof ValueNode) {
        reader.continueByParts(node, describe(map, node), key);
        return;
      }
      map.put(key, reader.next());
      ContainerShape.requireNoneLost(map.size(), entries + 1);
    }
  }

  /** Makes the entries so far the node's first parts, and returns their number. */
  private static int describe(Map<?, ?> map, ValueNode node) {
    int position = 0;
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      node.set(position++, entry.getKey());
      node.set(position++, entry.getValue());
    }
    return position;
  }

  private static void readElements(Abbreviation form, ValueNode node, DirectReader reader)
      throws Exception {
    if (node.parts == 0) {
      throw ByteInput.corrupt();
    }
    var elements = new ArrayList<>(node.parts - 1);
    for (int left = node.parts - 1; left > 0; left--) {
      elements.add(form.elementOf(reader.next()));
    }
    node.made = form.make(elements, reader.next());
  }

  private static void readMembers(Abbreviation form, ValueNode node, DirectReader reader)
      throws Exception {
    if (node.parts % 2 == 0) {
      throw ByteInput.corrupt();
    }
    var members = new LinkedHashMap<@Nullable String, Object>(node.parts);
    for (int left = node.parts / 2; left > 0; left--) {
      members.put((String) reader.nextKey(), form.elementOf(reader.next()));
    }
    ContainerShape.requireNoneLost(members.size(), node.parts / 2);
    node.made = form.make(members, reader.next());
  }
}
