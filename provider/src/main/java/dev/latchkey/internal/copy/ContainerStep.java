package dev.latchkey.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.classmodel.ContainerShape;
import dev.latchkey.internal.classmodel.CopyPlan;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Copies a mutable array, collection or map. The commonest need no array of parts in between. */
@SuppressWarnings("unchecked")
final class ContainerStep extends CopyStep {
  /** The classes that have no settings, such as a comparator, which a view would hide. */
  private static final Set<Class<?>> PLAIN =
      Set.of(ArrayList.class, LinkedList.class, HashSet.class, LinkedHashSet.class, HashMap.class);

  /** Only a clone keeps an access order or a type of keys, and sorts a tree without comparing. */
  private static final Map<Class<?>, UnaryOperator<Object>> CLONED =
      Map.of(
          LinkedHashMap.class,
          map -> ((LinkedHashMap<?, ?>) map).clone(),
          TreeMap.class,
          map -> ((TreeMap<?, ?>) map).clone(),
          EnumMap.class,
          map -> ((EnumMap<?, ?>) map).clone());

  ContainerStep(CopyTemplate template, Class<?> type, CopyPlan plan, int siteCount) {
    super(template, type, plan, siteCount);
  }

  @Override
  boolean hasShell() {
    return true;
  }

  @Override
  MethodHandle compose(Composer composer) throws ReflectiveOperationException {
    int traits = composer.traits(this);
    if (type == ArrayList.class) {
      return list(composer.site(sites[0]), traits);
    } else if (type.isArray()) {
      return array(composer.site(sites[0]), traits);
    } else if (type == HashMap.class && composer.seen(sites[0]).isShared()) {
      return hashMap(orShare(composer.site(sites[0])), orShare(composer.site(sites[1])), traits);
    } else if (CLONED.containsKey(type) && composer.seen(sites[0]).isShared()) {
      return clonedMap(composer.site(sites[0]), composer.site(sites[1]), traits);
    } else if (type == TreeSet.class
        && composer.seen(sites[0]).isShared()
        && composer.site(sites[0]) == null) {
      return Handles.of(
          (source, pass) -> announce(((TreeSet<?>) source).clone(), source, traits, pass));
    }
    ContainerShape container = (ContainerShape) shape;
    Filler filler = filler(composer, traits);
    return Handles.of((source, pass) -> filler.copy(source, container.parts(source), pass));
  }

  /** Returns whether the contents and their order are all there is to a container of this class. */
  boolean copiesAnyView() {
    return type.isArray() || PLAIN.contains(type);
  }

  /** Composes the copy of a container from the only view that refers to it. */
  MethodHandle composeThroughView(Composer composer) throws ReflectiveOperationException {
    ContainerShape container = (ContainerShape) shape;
    Filler filler = filler(composer, /* traits= */ 0);
    Object emptyArray = type.isArray() ? Array.newInstance(type.getComponentType(), 0) : null;
    boolean map = sites.length == 2;
    return Handles.of(
        (view, pass) ->
            filler.copy(
                emptyArray == null ? view : emptyArray,
                map ? container.parts(view) : ((Collection<?>) view).toArray(),
                pass));
  }

  /** Makes a container like the source, of the copies of these parts. */
  private interface Filler {
    Object copy(Object source, Object[] parts, CopyPass pass) throws Throwable;
  }

  private Filler filler(Composer composer, int traits) throws ReflectiveOperationException {
    ContainerShape container = (ContainerShape) shape;
    PartsCopier copier = PartsCopier.of(sites, composer);
    boolean keysAreCopied = shape.hashed && !composer.seen(sites[0]).isShared();
    return (source, parts, pass) -> {
      Object shell = announce(container.allocate(source, parts.length), source, traits, pass);
      copier.copy(parts, pass);
      if (keysAreCopied && pass.keysMayBeIncomplete(traits)) {
        pass.fillLater(container, source, shell, parts);
        return shell;
      }
      return container.fill(source, shell, parts);
    };
  }

  private static MethodHandle list(@Nullable MethodHandle elements, int traits) {
    if (elements == null) {
      return Handles.of(
          (source, pass) -> announce(((ArrayList<?>) source).clone(), source, traits, pass));
    }
    return Handles.loop(
        source -> ((ArrayList<?>) source).size(),
        (source, pass) ->
            announce(new ArrayList<>(((ArrayList<?>) source).size()), source, traits, pass),
        (copy, i, source, pass) -> {
          Object element = ((ArrayList<?>) source).get(i);
          ((ArrayList<Object>) copy).add((Object) elements.invokeExact(element, pass));
          return copy;
        });
  }

  private static MethodHandle array(@Nullable MethodHandle elements, int traits) {
    Handles.Code clone =
        (source, pass) -> announce(((Object[]) source).clone(), source, traits, pass);
    if (elements == null) {
      return Handles.of(clone);
    }
    return Handles.loop(
        source -> ((Object[]) source).length,
        clone,
        (copy, i, source, pass) -> {
          ((Object[]) copy)[i] = (Object) elements.invokeExact(((Object[]) copy)[i], pass);
          return copy;
        });
  }

  /** Its keys are their own copies, so they can be hashed at once. */
  private MethodHandle hashMap(MethodHandle keys, MethodHandle values, int traits) {
    ContainerShape container = (ContainerShape) shape;
    return Handles.of(
        (source, pass) -> {
          var map = (HashMap<Object, Object>) source;
          int size = map.size();
          var copy = (HashMap<Object, Object>) container.allocate(source, 2 * size);
          announce(copy, source, traits, pass);
          for (Map.Entry<Object, Object> entry : map.entrySet()) {
            copy.put(
                (Object) keys.invokeExact(entry.getKey(), pass),
                (Object) values.invokeExact(entry.getValue(), pass));
          }
          ContainerShape.requireNoneLost(copy.size(), size);
          return copy;
        });
  }

  /** The same, by replacing the values in a clone. */
  private MethodHandle clonedMap(
      @Nullable MethodHandle keys, @Nullable MethodHandle values, int traits) {
    MethodHandle key = orShare(keys);
    MethodHandle value = orShare(values);
    UnaryOperator<Object> cloner = requireNonNull(CLONED.get(type));
    boolean visits = keys != null || values != null;
    return Handles.of(
        (source, pass) -> {
          var map = (AbstractMap<Object, Object>) source;
          var copy =
              announce((AbstractMap<Object, Object>) cloner.apply(map), source, traits, pass);
          ContainerShape.requireNoneLost(copy.size(), map.size());
          if (visits) {
            for (Map.Entry<Object, Object> entry : copy.entrySet()) {
              Object unused = (Object) key.invokeExact(entry.getKey(), pass);
              entry.setValue((Object) value.invokeExact(entry.getValue(), pass));
            }
          }
          return copy;
        });
  }

  private static MethodHandle orShare(@Nullable MethodHandle site) {
    return site == null ? Handles.SHARE : site;
  }
}
