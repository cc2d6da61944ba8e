package dev.latchkey.cdi;

import dev.latchkey.locking.CacheLock;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.AnnotatedMethod;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.BeforeShutdown;
import jakarta.enterprise.inject.spi.DeploymentException;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.enterprise.inject.spi.InterceptionFactory;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessBean;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.enterprise.inject.spi.ProcessSyntheticAnnotatedType;
import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.Interceptor;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.CacheManager;

/**
 * Makes the JCache annotations and {@link CacheLock} work on beans, and {@code CacheManager} and
 * {@link NamedCache named caches} injectable.
 *
 * <p>A container finds this extension on the class path. Only Weld SE with discovery disabled has
 * to be given it, by {@code addExtensions(new LatchkeyExtension())}.
 */
public class LatchkeyExtension implements Extension {
  private final CacheDeployment deployment = new CacheDeployment();
  private final ContainerManager ownManager = new ContainerManager(deployment);
  private final Map<Class<?>, BeanScan> scans = new ConcurrentHashMap<>();
  private volatile boolean userHasManager;
  private volatile boolean addsManager;

  /** Creates the extension for one container. */
  public LatchkeyExtension() {}

  void addOwnBeans(@Observes BeforeBeanDiscovery event, BeanManager beans) {
    for (Class<?> type : OwnBeans.COMMON) {
      event.addAnnotatedType(beans.createAnnotatedType(type), type.getName() + "#latchkey");
    }
    BeanScan.OPERATIONS.forEach(
        operation -> addBinding(event, operation, new CachingBinding.Literal()));
    addBinding(event, CacheLock.class, new LockBinding.Literal());
  }

  /** A scan of the whole class path, or of one merged jar, finds our beans a second time. */
  void dropScannedCopies(@Observes ProcessAnnotatedType<?> event) {
    if (OwnBeans.includes(event.getAnnotatedType().getJavaClass())
        && !(event instanceof ProcessSyntheticAnnotatedType)) {
      event.veto();
    }
  }

  /**
   * Binds exactly the cached methods, and unbinds the rest, lest the container refuse a mistake
   * before we can explain them all. It runs late, to see the annotations that other extensions add,
   * and looks at every type, because {@code WithAnnotations} overlooks those of a superclass.
   */
  <T> void bind(
      @Observes @Priority(Interceptor.Priority.PLATFORM_AFTER) ProcessAnnotatedType<T> event) {
    BeanScan scan = scan(event.getAnnotatedType()).orElse(null);
    if (scan == null) {
      return;
    }
    scans.put(scan.beanClass, scan);
    for (var method : event.configureAnnotatedType().remove(BeanScan::isOperation).methods()) {
      if (scan.cached().containsKey(method.getAnnotated().getJavaMember())) {
        method.add(new CachingBinding.Literal());
      } else {
        method.remove(BeanScan::isOperation);
      }
      if (scan.locks.methods.containsKey(method.getAnnotated().getJavaMember())) {
        method.add(new LockBinding.Literal());
      } else {
        method.remove(CacheLock.class::isInstance);
      }
    }
  }

  void readBean(@Observes ProcessBean<?> event) {
    Bean<?> bean = event.getBean();
    if (event instanceof ProcessManagedBean) {
      Optional.ofNullable(scans.get(bean.getBeanClass())).ifPresent(deployment::add);
    }
    for (InjectionPoint point : bean.getInjectionPoints()) {
      deployment.add(point.getMember(), point.getType(), point.getQualifiers());
      if (point.getType() instanceof ParameterizedType factory
          && factory.getRawType() == InterceptionFactory.class) {
        readProduct(CacheTypes.classOf(factory.getActualTypeArguments()[0]), point);
      }
    }
    if (bean.getTypes().contains(CacheManager.class)
        && bean.getQualifiers().contains(Default.Literal.INSTANCE)) {
      userHasManager = true;
    }
  }

  void addBeans(@Observes @Priority(Interceptor.Priority.PLATFORM_AFTER) AfterBeanDiscovery event) {
    event.addBean().types(CacheDeployment.class).createWith(context -> deployment);
    if (!userHasManager) {
      addsManager = true;
      event
          .addBean()
          .types(CacheManager.class, Object.class)
          .scope(ApplicationScoped.class)
          .createWith(context -> ownManager.open());
    }
  }

  void validate(@Observes AfterDeploymentValidation event, BeanManager beans) {
    scans.clear();
    try {
      deployment.validate(new UserBeans(beans));
    } catch (DeploymentException e) {
      event.addDeploymentProblem(e);
      return;
    }
    if (addsManager) {
      // A mistake in the settings fails the deployment too, rather than the first call.
      var unused = ownManager.open();
    }
    try {
      LockedCalls.prepare(deployment, beans);
    } catch (RuntimeException e) {
      ownManager.release();
      event.addDeploymentProblem(e);
    }
  }

  /** Comes after the scopes have ended, so that beans can use caches while they are destroyed. */
  void releaseManager(@Observes BeforeShutdown event) {
    ownManager.release();
  }

  private static void addBinding(
      BeforeBeanDiscovery event, Class<? extends Annotation> annotation, Annotation implied) {
    event
        .configureInterceptorBinding(annotation)
        .add(implied)
        .methods()
        .forEach(member -> member.add(Nonbinding.Literal.INSTANCE));
  }

  /** Checks what a producer intercepts. No extension can add a binding to such a class. */
  private void readProduct(Class<?> type, InjectionPoint point) {
    if (!Modifier.isAbstract(type.getModifiers())) {
      BeanScan.ifAnnotated(type, Map.of())
          .ifPresent(
              scan -> {
                scan.refuseUnbound(
                    method -> !BeanScan.isAnnotated(method) && !BeanScan.isAnnotated(type),
                    "the InterceptionFactory of "
                        + point.getMember().getName()
                        + " does not see a superclass's annotation. Annotate the method.");
                deployment.add(scan);
              });
    }
  }

  private static Optional<BeanScan> scan(AnnotatedType<?> type) {
    Map<AnnotatedElement, Collection<Annotation>> seen = new HashMap<>();
    try {
      seen.put(type.getJavaClass(), type.getAnnotations());
      for (AnnotatedMethod<?> method : type.getMethods()) {
        seen.put(method.getJavaMember(), method.getAnnotations());
        method.getParameters().forEach(p -> seen.put(p.getJavaParameter(), p.getAnnotations()));
      }
    } catch (LinkageError | TypeNotPresentException incomplete) {
      return Optional.empty(); // The container will skip the class too.
    }
    return BeanScan.ifAnnotated(type.getJavaClass(), seen);
  }
}
