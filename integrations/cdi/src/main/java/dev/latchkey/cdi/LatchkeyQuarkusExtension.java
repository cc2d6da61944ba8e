package dev.latchkey.cdi;

import dev.latchkey.locking.CacheLock;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.NormalScope;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.build.compatible.spi.BeanInfo;
import jakarta.enterprise.inject.build.compatible.spi.BuildCompatibleExtension;
import jakarta.enterprise.inject.build.compatible.spi.ClassConfig;
import jakarta.enterprise.inject.build.compatible.spi.Discovery;
import jakarta.enterprise.inject.build.compatible.spi.Enhancement;
import jakarta.enterprise.inject.build.compatible.spi.Messages;
import jakarta.enterprise.inject.build.compatible.spi.MetaAnnotations;
import jakarta.enterprise.inject.build.compatible.spi.MethodConfig;
import jakarta.enterprise.inject.build.compatible.spi.Registration;
import jakarta.enterprise.inject.build.compatible.spi.ScannedClasses;
import jakarta.enterprise.inject.build.compatible.spi.SkipIfPortableExtensionPresent;
import jakarta.enterprise.lang.model.declarations.ClassInfo;
import jakarta.enterprise.util.Nonbinding;
import jakarta.inject.Scope;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResolverFactory;
import javax.cache.annotation.CacheResult;

/**
 * Stands in for {@link LatchkeyExtension} on Quarkus, which runs no portable extensions. Quarkus
 * finds it on the class path and calls it during the build; an application never does.
 */
@SkipIfPortableExtensionPresent(LatchkeyExtension.class)
public class LatchkeyQuarkusExtension implements BuildCompatibleExtension {
  private final Set<Class<?>> helpers = new HashSet<>();
  private boolean heirsNeedBinding;

  /** Creates the extension for one build. */
  public LatchkeyQuarkusExtension() {}

  /** Adds our beans, and makes the annotations bind our interceptors. */
  @Discovery
  public void addOwnBeans(ScannedClasses classes, MetaAnnotations annotations) {
    Stream.concat(
            OwnBeans.COMMON.stream(),
            Stream.of(
                QuarkusLifecycle.class, CachingBinding.class, LockBinding.class, NamedCache.class))
        .forEach(type -> classes.add(type.getName()));
    BeanScan.OPERATIONS.forEach(
        operation -> addBinding(classes, annotations, operation, CachingBinding.class));
    addBinding(classes, annotations, CacheLock.class, LockBinding.class);
  }

  /** Lets the application's own manager win. */
  @Enhancement(types = QuarkusLifecycle.class)
  public void makeManagerDefault(MethodConfig method) {
    if (method.info().name().equals("manager")) {
      defaultBean().ifPresent(method::addAnnotation);
    }
  }

  /** Notes what the annotations ask of other classes, for the steps that follow. */
  @Priority(1)
  @Enhancement(
      types = Object.class,
      withSubtypes = true,
      withAnnotations = {
        CacheResult.class,
        CachePut.class,
        CacheRemove.class,
        CacheRemoveAll.class,
        CacheDefaults.class
      })
  public void readAnnotatedClass(ClassInfo info) {
    scan(info)
        .ifPresent(
            scan -> {
              scan.cached().values().stream().flatMap(CachedMethod::helpers).forEach(helpers::add);
              heirsNeedBinding |= info.isInterface() || BeanScan.isAnnotated(scan.beanClass);
            });
  }

  /** Binds a whole class if it inherits a cached method that Quarkus would not intercept. */
  @Enhancement(types = Object.class, withSubtypes = true)
  public void bindHeir(ClassConfig type) {
    if (heirsNeedBinding && type.info().isPlainClass()) {
      scan(type.info())
          .filter(scan -> scan.cached().values().stream().anyMatch(m -> isUnbound(m.getMethod())))
          .ifPresent(scan -> type.addAnnotation(CachingBinding.class));
    }
  }

  /** Makes a bean of each key generator and resolver factory, since Quarkus injects only beans. */
  @Enhancement(
      types = {CacheKeyGenerator.class, CacheResolverFactory.class},
      withSubtypes = true)
  public void makeHelperABean(ClassConfig type) {
    load(type.info().name())
        .filter(helper -> helpers.contains(helper) && UserBeans.isConstructible(helper))
        .filter(helper -> Stream.of(helper.getAnnotations()).noneMatch(a -> definesBean(a)))
        .ifPresent(
            helper -> defaultBean().ifPresent(type.addAnnotation(Dependent.class)::addAnnotation));
  }

  /** Fails the build for the mistakes that one class shows. The rest fail the start. */
  @Registration(types = Object.class)
  public void checkBean(BeanInfo bean, Messages messages) {
    BeanScan scan = bean.isClassBean() ? scan(bean.declaringClass()).orElse(null) : null;
    if (scan == null) {
      return;
    }
    if (!bean.declaringClass().hasAnnotation(CachingBinding.class)
        && !BeanScan.isAnnotated(scan.beanClass)) {
      scan.refuseUnbound(
          LatchkeyQuarkusExtension::isUnbound,
          "Quarkus has not indexed a supertype. Name its jar in quarkus.index-dependency.");
    }
    scan.locks.refuseDefaultMethods();
    if (!scan.problems().isEmpty()) {
      messages.error(CacheDeployment.refusal(scan.problems()));
    }
  }

  private static void addBinding(
      ScannedClasses classes,
      MetaAnnotations annotations,
      Class<? extends Annotation> annotation,
      Class<? extends Annotation> implied) {
    classes.add(annotation.getName());
    annotations
        .addInterceptorBinding(annotation)
        .addAnnotation(implied)
        .methods()
        .forEach(member -> member.addAnnotation(Nonbinding.class));
  }

  /** Quarkus ignores the bindings of a superclass itself, and of an interface's default method. */
  private static boolean isUnbound(Method method) {
    return method.isDefault() || !BeanScan.isAnnotated(method);
  }

  private static boolean definesBean(Annotation annotation) {
    return Stream.of(Scope.class, NormalScope.class, Stereotype.class)
        .anyMatch(annotation.annotationType()::isAnnotationPresent);
  }

  private static Optional<BeanScan> scan(ClassInfo info) {
    return load(info.name()).flatMap(type -> BeanScan.ifAnnotated(type, Map.of()));
  }

  /** Loaded by name, so that this module needs no part of Quarkus. */
  private static Optional<Class<? extends Annotation>> defaultBean() {
    return load("io.quarkus.arc.DefaultBean").map(type -> type.asSubclass(Annotation.class));
  }

  private static Optional<Class<?>> load(String name) {
    try {
      ClassLoader loader = Thread.currentThread().getContextClassLoader();
      return Optional.of(Class.forName(name, /* initialize= */ false, loader));
    } catch (ClassNotFoundException | LinkageError generatedOrIncomplete) {
      return Optional.empty();
    }
  }
}
