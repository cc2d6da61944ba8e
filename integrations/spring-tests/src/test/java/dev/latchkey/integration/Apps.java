package dev.latchkey.integration;

import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts real Spring Boot applications on the test store. Arguments are {@code key=value}. */
public final class Apps {
  /** Spring Boot ignores the name that its version does not have. */
  private static final String NO_DATABASE =
      "spring.autoconfigure.exclude="
          + "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration,"
          + "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration";

  private static final String NO_STARTER =
      ",dev.latchkey.spring.LatchkeyAutoConfiguration"
          + ",dev.latchkey.spring.LatchkeyHibernateAutoConfiguration";

  private Apps() {}

  @EnableAutoConfiguration
  @EnableCaching
  static class Application {}

  public static ConfigurableApplicationContext withStarter(Class<?> beans, String... arguments) {
    return run(builder(Application.class, beans).properties(NO_DATABASE), arguments);
  }

  public static ConfigurableApplicationContext withDatabase(Class<?> beans, String... arguments) {
    return run(builder(Application.class, beans), arguments);
  }

  public static ConfigurableApplicationContext withProviderAlone(
      Class<?> beans, String... cacheNames) {
    return run(
        builder(Application.class, beans).properties(NO_DATABASE + NO_STARTER),
        "spring.cache.type=jcache",
        "spring.cache.cache-names=" + String.join(",", cacheNames),
        "spring.cache.jcache.config=" + TestStore.file("latchkey.defaults.statistics=true"));
  }

  public static SpringApplicationBuilder builder(Class<?>... sources) {
    return new SpringApplicationBuilder(sources)
        .bannerMode(Banner.Mode.OFF)
        .logStartupInfo(false)
        .registerShutdownHook(false)
        .properties(TestStore.settings().toArray(String[]::new));
  }

  public static ConfigurableApplicationContext run(
      SpringApplicationBuilder builder, String... arguments) {
    List<String> options = new ArrayList<>();
    for (String argument : arguments) {
      options.add("--" + argument);
    }
    return builder.run(options.toArray(String[]::new));
  }
}
