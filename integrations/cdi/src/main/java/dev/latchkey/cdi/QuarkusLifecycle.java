package dev.latchkey.cdi;

import jakarta.annotation.PreDestroy;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.cache.CacheManager;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CacheResolverFactory;

/**
 * Does on Quarkus what {@link LatchkeyExtension} does at deployment and shutdown. No object
 * survives from Quarkus's build, so the beans are read again here. It is a singleton because those
 * are destroyed last.
 */
@Singleton
@SuppressWarnings("NullAway.Init") // The container injects the fields.
class QuarkusLifecycle {
  // Quarkus removes a bean that nothing injects, and UserBeans looks these up only by class.
  @Inject @Any Instance<CacheKeyGenerator> keptGenerators;
  @Inject @Any Instance<CacheResolverFactory> keptFactories;

  private final CacheDeployment deployment = new CacheDeployment();
  private final ContainerManager ownManager = new ContainerManager(deployment);

  @Inject
  QuarkusLifecycle(BeanManager beans) {
    beans.getBeans(Object.class, Any.Literal.INSTANCE).stream()
        .<Class<?>>map(Bean::getBeanClass)
        .filter(type -> !Modifier.isAbstract(type.getModifiers()))
        .distinct()
        .forEach(this::read);
  }

  @Produces
  CacheDeployment deployment() {
    return deployment;
  }

  /** The extension makes this a default bean, which gives way to the application's. */
  @Produces
  @ApplicationScoped
  CacheManager manager() {
    return ownManager.open();
  }

  void validate(
      @Observes @Priority(Interceptor.Priority.LIBRARY_BEFORE) Startup event,
      BeanManager beans,
      CacheManager keptManager) {
    deployment.validate(new UserBeans(beans));
    if (beans.resolve(beans.getBeans(CacheManager.class)).getBeanClass() == getClass()) {
      // A mistake in the settings fails the start too, rather than the first call.
      var unused = ownManager.open();
    }
    LockedCalls.prepare(deployment, beans);
  }

  @PreDestroy
  void releaseManager() {
    ownManager.release();
  }

  private void read(Class<?> beanClass) {
    BeanScan.ifAnnotated(beanClass, Map.of()).ifPresent(deployment::add);
    try {
      for (Class<?> type = beanClass; type != null; type = type.getSuperclass()) {
        readInjectionPoints(type);
      }
    } catch (LinkageError | TypeNotPresentException ignored) {
      // Quarkus needs no reflection, so its beans may mention classes that are absent.
    }
  }

  /** Quarkus's beans do not list their injection points at run time. */
  private void readInjectionPoints(Class<?> type) {
    for (Field field : type.getDeclaredFields()) {
      if (field.isAnnotationPresent(NamedCache.class)) {
        deployment.add(field, field.getGenericType(), List.of(field.getAnnotations()));
      }
    }
    Stream.<Executable>concat(
            Stream.of(type.getDeclaredConstructors()), Stream.of(type.getDeclaredMethods()))
        .flatMap(executable -> Stream.of(executable.getParameters()))
        .filter(parameter -> parameter.isAnnotationPresent(NamedCache.class))
        .forEach(this::readParameter);
  }

  private void readParameter(Parameter parameter) {
    deployment.add(
        parameter.getDeclaringExecutable(),
        parameter.getParameterizedType(),
        List.of(parameter.getAnnotations()));
  }
}
