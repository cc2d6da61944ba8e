package dev.latchkey.spring;

import dev.latchkey.CredentialsSupplier;
import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.SslContextSupplier;
import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.store.StoreLocator;
import java.io.IOException;
import java.net.URI;
import java.time.InstantSource;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Properties;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.MutableConfiguration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.ClassUtils;

/** Opens the JCache manager of an application context. */
final class ContextManagers {
  static final String PROVIDER = "dev.latchkey.LatchkeyCachingProvider";

  private static final String CLOCK = "latchkey.clock";

  private ContextManagers() {}

  /**
   * Opens it as Spring Boot would, but from a new provider. Nothing static then refers to the
   * manager, so no other context can find it, and a devtools restart leaves nothing behind.
   *
   * @param servesSpring false for Hibernate alone, when other providers' settings may be in use
   */
  static CacheManager open(ApplicationContext context, boolean servesSpring) {
    var environment = (ConfigurableEnvironment) context.getEnvironment();
    var keys = new SettingKeys(context.getClassLoader());
    Properties settings = EnvironmentSettings.read(environment, keys);
    if (servesSpring) {
      LeftoverSettings.addTo(settings, environment, keys);
    }
    if (ClassUtils.isPresent(
        "io.micrometer.core.instrument.MeterRegistry", context.getClassLoader())) {
      settings.putIfAbsent("latchkey.fallback.statistics", "true");
    }
    settings.put(StoreLocator.KEY, new BootRedisLocator(context));
    addBean(context, CredentialsSupplier.class, "latchkey.credentials", settings);
    addBean(context, SslContextSupplier.class, "latchkey.ssl-context", settings);
    settings.computeIfPresent(
        CLOCK,
        (key, text) ->
            text.toString().strip().equalsIgnoreCase("bean") ? clockBean(context) : text);
    BootCustomizers.apply(context, "JCachePropertiesCustomizer", settings);
    if (AutoConfigurationPackages.has(context)) {
      for (String own : AutoConfigurationPackages.get(context)) {
        EnvironmentSettings.addTo(settings, "latchkey.allowed-packages", own);
      }
    }
    CacheManager manager =
        new LatchkeyCachingProvider()
            .getCacheManager(settingsFile(context), context.getClassLoader(), settings);
    try {
      Configuration<?, ?> template =
          context.getBeanProvider(Configuration.class).getIfUnique(MutableConfiguration::new);
      List<String> names =
          Binder.get(environment)
              .bind("spring.cache.cache-names", Bindable.listOf(String.class))
              .orElseGet(List::of);
      new LinkedHashSet<>(names).forEach(name -> manager.createCache(name, template));
      BootCustomizers.apply(context, "JCacheManagerCustomizer", manager);
      return manager;
    } catch (RuntimeException | Error e) {
      FailureCollector.closeAfter(e, manager);
      throw e;
    }
  }

  private static void addBean(
      ApplicationContext context, Class<?> type, String key, Properties settings) {
    settings.computeIfAbsent(key, absent -> context.getBeanProvider(type).getIfAvailable());
  }

  /** Only on request: an application's clock may be fixed, or be set back, for other reasons. */
  private static InstantSource clockBean(ApplicationContext context) {
    InstantSource clock = context.getBeanProvider(InstantSource.class).getIfUnique();
    if (clock == null) {
      throw new CacheException(
          "Bad setting %s: bean needs one Clock or InstantSource bean, or a @Primary one, and there are %s."
              .formatted(CLOCK, List.of(context.getBeanNamesForType(InstantSource.class))));
    }
    return clock;
  }

  private static @Nullable URI settingsFile(ApplicationContext context) {
    String location = context.getEnvironment().getProperty("spring.cache.jcache.config", "");
    try {
      return location.isBlank() ? null : context.getResource(location).getURI();
    } catch (IOException e) {
      throw new CacheException("spring.cache.jcache.config: cannot find " + location, e);
    }
  }
}
