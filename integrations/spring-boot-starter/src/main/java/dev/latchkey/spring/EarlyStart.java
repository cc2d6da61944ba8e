package dev.latchkey.spring;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;

/**
 * Creates a lazy bean at the start if any other declares a use for it, however late that one would
 * ask. What the bean has to warn of is then logged where an operator looks.
 */
final class EarlyStart implements SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final Class<?> own;
  private final Class<?> role;

  /** Looks after the bean of class {@code own}, which its users know as {@code role}. */
  EarlyStart(ConfigurableListableBeanFactory beans, Class<?> own, Class<?> role) {
    this.beans = beans;
    this.own = own;
    this.role = role;
  }

  @Override
  public void afterSingletonsInstantiated() {
    for (String name :
        beans.getBeanNamesForType(
            own, /* includeNonSingletons= */ false, /* allowEagerInit= */ false)) {
      if (!beans.containsSingleton(name)
          && Stream.of(beans.getBeanDefinitionNames()).anyMatch(this::isUser)) {
        beans.getBean(name);
      }
    }
  }

  private boolean isUser(String name) {
    Executable factory =
        beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition
            ? definition.getResolvedFactoryMethod()
            : null;
    try {
      return Stream.concat(
              Stream.ofNullable(factory).flatMap(EarlyStart::parametersOf),
              injectable(AnnotatedMethods.typeOf(beans, name)))
          .anyMatch(this::mentionsRole);
    } catch (LinkageError | TypeNotPresentException namesAnAbsentClass) {
      return false;
    }
  }

  /** Leaves out Spring's own beans, many of which could take a registry and are given none. */
  private static Stream<Type> injectable(@Nullable Class<?> type) {
    if (type == null || type.getName().startsWith("org.springframework.")) {
      return Stream.empty();
    }
    return Stream.of(
            Stream.of(type.getDeclaredConstructors()).flatMap(EarlyStart::parametersOf),
            Stream.of(type.getDeclaredFields()).map(Field::getGenericType),
            injectable(type.getSuperclass()))
        .flatMap(types -> types);
  }

  private static Stream<Type> parametersOf(Executable executable) {
    return Stream.of(executable.getGenericParameterTypes());
  }

  private boolean mentionsRole(Type type) {
    if (type instanceof ParameterizedType generic) {
      return mentionsRole(generic.getRawType())
          || Stream.of(generic.getActualTypeArguments()).anyMatch(this::mentionsRole);
    }
    return type == role || type == own;
  }
}
