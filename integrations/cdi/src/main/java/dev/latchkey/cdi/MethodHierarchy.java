package dev.latchkey.cdi;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The methods of a class and of all its supertypes, and which of them overrides which. */
final class MethodHierarchy {
  private final Set<Class<?>> types = new LinkedHashSet<>();
  private final Map<Type, Class<?>> typeArguments = new HashMap<>();
  private final List<Method> methods;

  MethodHierarchy(Class<?> type) {
    add(type);
    methods =
        types.stream()
            .flatMap(each -> Stream.of(each.getDeclaredMethods()))
            .filter(method -> !method.isSynthetic())
            .toList();
  }

  /** Returns the class, then its superclasses from the nearest, then the interfaces. */
  Set<Class<?>> types() {
    return types;
  }

  /** Returns the methods that the source code declares, overridden or not. */
  List<Method> methods() {
    return methods;
  }

  /** Returns the method that runs when this one, which may be a bridge, is called on the class. */
  Method implementation(Method method) {
    return methods.stream()
        .filter(other -> method.isBridge() ? bridges(method, other) : overrides(other, method))
        .findFirst()
        .map(this::implementation)
        .orElse(method);
  }

  /**
   * Lets each method that leads to a key of the map stand for the same. A container may intercept a
   * generic method's bridge, or the method that the bridge overrides, in its place. The bridge's
   * own call is then within the bean, and is not intercepted again.
   */
  <T> void coverBridges(Map<Method, T> intercepted) {
    for (Class<?> type : types) {
      for (Method method : type.getDeclaredMethods()) {
        T target = intercepted.get(implementation(method));
        if (target != null) {
          intercepted.put(method, target);
        }
      }
    }
  }

  static boolean sameSignature(Method a, Method b) {
    return a.getName().equals(b.getName())
        && Arrays.equals(a.getParameterTypes(), b.getParameterTypes());
  }

  private void add(@Nullable Type type) {
    if (type == null || type == Object.class) {
      return;
    }
    Class<?> raw = erase(type);
    if (!types.add(raw)) {
      return;
    }
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      for (int i = 0; i < arguments.length; i++) {
        typeArguments.put(raw.getTypeParameters()[i], erase(arguments[i]));
      }
    }
    add(raw.getGenericSuperclass());
    Stream.of(raw.getGenericInterfaces()).forEach(this::add);
  }

  private static boolean bridges(Method bridge, Method other) {
    return sameSignature(bridge, other) && isInherited(other, bridge.getDeclaringClass());
  }

  private boolean overrides(Method lower, Method upper) {
    Class<?> below = lower.getDeclaringClass();
    Class<?> above = upper.getDeclaringClass();
    return lower.getName().equals(upper.getName())
        && below != above
        && (above.isAssignableFrom(below) || (above.isInterface() && !below.isInterface()))
        && isInherited(upper, below)
        && (sameSignature(lower, upper) || parameters(lower).equals(parameters(upper)));
  }

  private static boolean isInherited(Method method, Class<?> subclass) {
    int modifiers = method.getModifiers();
    return (modifiers & (Modifier.PRIVATE | Modifier.STATIC)) == 0
        && ((modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
            || method.getDeclaringClass().getPackageName().equals(subclass.getPackageName()));
  }

  /** Returns the parameters' classes as the class sees them, with its type arguments filled in. */
  private List<Class<?>> parameters(Method method) {
    return Stream.of(method.getGenericParameterTypes()).<Class<?>>map(this::erase).toList();
  }

  private Class<?> erase(Type type) {
    if (type instanceof ParameterizedType generic) {
      return erase(generic.getRawType());
    } else if (type instanceof GenericArrayType array) {
      return erase(array.getGenericComponentType()).arrayType();
    } else if (type instanceof TypeVariable<?> variable) {
      Class<?> argument = typeArguments.get(variable);
      return argument != null ? argument : erase(variable.getBounds()[0]);
    }
    return (Class<?>) type;
  }
}
