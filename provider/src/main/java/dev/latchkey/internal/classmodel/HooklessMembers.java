package dev.latchkey.internal.classmodel;

import dev.latchkey.internal.catalogue.Catalogue;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.ObjectOutputStream.PutField;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an object stream from calling {@code writeReplace} on the members whose hooks the catalogue
 * ignores, because they lose data or run the user's code.
 *
 * <p>A stream has no way to turn that off. But it lets {@code defaultWriteObject} be overridden, so
 * such a field is written inside a {@link Shield}. A member that is handed to the stream itself
 * does turn into its proxy, by which it is then looked up among what its owner holds.
 */
final class HooklessMembers {
  /** Takes a member through the stream unseen. */
  record Shield(Object member) {}

  private static final PerClassCache<Boolean> IS_HOOKLESS =
      new PerClassCache<>(type -> Catalogue.ruleFor(type).ignoresHooks());

  private static final PerClassCache<List<Field>> OPEN_FIELDS =
      new PerClassCache<>(
          type -> ClassAccess.allFields(type).stream().filter(ClassAccess::tryOpen).toList());

  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private HooklessMembers() {}

  /** Does what {@code defaultWriteObject} would, if a field may need a shield. */
  static boolean tryWriteFields(Object owner, ObjectOutputStream out) throws IOException {
    Class<?> level = inFields(owner).isEmpty() ? null : levelBeingWritten(owner);
    if (level == null) {
      return false;
    }
    Map<String, Field> declared = new HashMap<>();
    for (Field field : OPEN_FIELDS.get(owner.getClass())) {
      if (field.getDeclaringClass() == level) {
        declared.put(field.getName(), field);
      }
    }
    PutField fields = out.putFields();
    for (ObjectStreamField stored : ObjectStreamClass.lookupAny(level).getFields()) {
      Field field = declared.get(stored.getName());
      if (field == null) {
        return false;
      }
      put(fields, stored, read(field, owner));
    }
    out.writeFields();
    return true;
  }

  /** Exchanges each proxy among the members for the object that it was made from, if known. */
  static void restore(Object owner, List<Object> members) throws IOException {
    Map<Class<?>, Map<ByteBuffer, Queue<Object>>> byProxy = new HashMap<>();
    for (int i = 0; i < members.size(); i++) {
      Object member = members.get(i);
      Class<?> type = member.getClass();
      if (!ClassAccess.isJdk(type) && Catalogue.isSerializationProxy(type)) {
        if (!byProxy.containsKey(type)) {
          byProxy.put(type, originals(owner, type, members));
        }
        Map<ByteBuffer, Queue<Object>> originals = byProxy.getOrDefault(type, Map.of());
        Queue<Object> alike = originals.isEmpty() ? null : originals.get(bytesOf(member));
        if (alike != null && !alike.isEmpty()) {
          members.set(i, alike.remove());
        }
      }
    }
  }

  /** What the owner holds that such proxies could stand for, by their proxies' bytes. */
  private static Map<ByteBuffer, Queue<Object>> originals(
      Object owner, Class<?> proxy, List<Object> members) throws IOException {
    List<Object> held = new ArrayList<>();
    if (owner instanceof Map<?, ?>) {
      Collections.addAll(held, ContainerShape.keysAndValues(owner));
    } else if (owner instanceof Collection<?> elements) {
      held.addAll(elements);
    }
    held.addAll(inFields(owner));
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    seen.addAll(members);
    Map<ByteBuffer, Queue<Object>> originals = new HashMap<>();
    for (Object each : held) {
      if (isHookless(each)
          && each.getClass().getPackageName().equals(proxy.getPackageName())
          && seen.add(each)) {
        originals.computeIfAbsent(bytesOf(each), bytes -> new ArrayDeque<>()).add(each);
      }
    }
    return originals;
  }

  /** An object and its proxy have the same bytes. */
  private static ByteBuffer bytesOf(Object object) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return ByteBuffer.wrap(bytes.toByteArray());
  }

  private static List<Object> inFields(Object owner) {
    List<Object> found = new ArrayList<>();
    for (Field field : OPEN_FIELDS.get(owner.getClass())) {
      Object value = field.getType().isPrimitive() ? null : read(field, owner);
      if (value != null && isHookless(value)) {
        found.add(value);
      }
    }
    return found;
  }

  /** The stream keeps to itself whose {@code writeObject} it has called. */
  private static @Nullable Class<?> levelBeingWritten(Object owner) {
    return STACK.walk(
        frames ->
            frames
                .filter(frame -> frame.getMethodName().equals("writeObject"))
                .map(StackWalker.StackFrame::getDeclaringClass)
                .filter(type -> type.isInstance(owner))
                .findFirst()
                .orElse(null));
  }

  private static void put(PutField fields, ObjectStreamField field, Object value) {
    String name = field.getName();
    switch (field.getTypeCode()) {
      case 'Z' -> fields.put(name, (boolean) value);
      case 'B' -> fields.put(name, (byte) value);
      case 'C' -> fields.put(name, (char) value);
      case 'S' -> fields.put(name, (short) value);
      case 'I' -> fields.put(name, (int) value);
      case 'J' -> fields.put(name, (long) value);
      case 'F' -> fields.put(name, (float) value);
      case 'D' -> fields.put(name, (double) value);
      default -> fields.put(name, isHookless(value) ? new Shield(value) : value);
    }
  }

  private static boolean isHookless(@Nullable Object object) {
    return object != null && IS_HOOKLESS.get(object.getClass());
  }

  private static Object read(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw UnsupportedValueException.of(e);
    }
  }
}
