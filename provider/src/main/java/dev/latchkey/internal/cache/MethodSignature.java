package dev.latchkey.internal.cache;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A cached method as one class has it, which may have inherited it from a generic supertype. */
record MethodSignature(Method method, Class<?> beanClass) {
  /** Its parameter, result and exception types, and what the type variables in them stand for. */
  List<Type> types() {
    List<Type> types = new ArrayList<>(List.of(method.getGenericParameterTypes()));
    types.add(method.getGenericReturnType());
    types.addAll(List.of(method.getGenericExceptionTypes()));
    Map<Type, Type> arguments = new HashMap<>();
    addSupertypes(beanClass, arguments);
    for (Type type : List.copyOf(types)) {
      addArguments(type, arguments, types);
    }
    return types;
  }

  /** Each variable is taken from the map as it is met, which ends bounds that refer to it. */
  private static void addArguments(Type type, Map<Type, Type> arguments, List<Type> found) {
    List<Type> inner = List.of();
    if (type instanceof TypeVariable<?> variable) {
      Type argument = arguments.remove(variable);
      if (argument != null) {
        found.add(argument);
        inner = List.of(argument);
      } else if (variable.getGenericDeclaration() instanceof Method
          && !found.containsAll(List.of(variable.getBounds()))) {
        inner = List.of(variable.getBounds());
        found.addAll(inner);
      }
    } else if (type instanceof ParameterizedType generic) {
      inner = List.of(generic.getActualTypeArguments());
    } else if (type instanceof GenericArrayType array) {
      inner = List.of(array.getGenericComponentType());
    } else if (type instanceof WildcardType wildcard) {
      inner = List.of(wildcard.getUpperBounds());
    }
    inner.forEach(each -> addArguments(each, arguments, found));
  }

  private static void addSupertypes(Class<?> type, Map<Type, Type> arguments) {
    if (type.getSuperclass() != null) {
      addBindings(type.getGenericSuperclass(), arguments);
      addSupertypes(type.getSuperclass(), arguments);
    }
    Arrays.stream(type.getGenericInterfaces()).forEach(each -> addBindings(each, arguments));
    Arrays.stream(type.getInterfaces()).forEach(each -> addSupertypes(each, arguments));
  }

  private static void addBindings(@Nullable Type supertype, Map<Type, Type> arguments) {
    if (supertype instanceof ParameterizedType generic) {
      Type[] variables = ((Class<?>) generic.getRawType()).getTypeParameters();
      for (int i = 0; i < variables.length; i++) {
        arguments.putIfAbsent(variables[i], generic.getActualTypeArguments()[i]);
      }
      addBindings(generic.getOwnerType(), arguments);
    }
  }
}
