package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import java.beans.PropertyDescriptor;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.management.CacheStatisticsMXBean;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;

/**
 * A cache's settings and figures as plain data. They are read from their tables and interfaces, so
 * that a new one shows by itself.
 */
final class CacheReport {
  private static final String DEFAULTS = "latchkey.defaults.";
  private static final Pattern HYPHEN = Pattern.compile("-(.)");
  private static final List<String> SETTINGS =
      LatchkeyCachingProvider.settingKeys().stream()
          .filter(key -> key.startsWith(DEFAULTS))
          .map(key -> key.substring(DEFAULTS.length()))
          .sorted()
          .toList();

  private CacheReport() {}

  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  static Map<String, Object> of(Cache<?, ?> cache) {
    LatchkeyConfiguration<?, ?> configuration = cache.getConfiguration(LatchkeyConfiguration.class);
    Map<String, Object> settings = new LinkedHashMap<>();
    for (String name : SETTINGS) {
      settings.put(name, plain(name, ReflectionUtils.invokeMethod(getterOf(name), configuration)));
    }
    Map<String, Object> figures = new TreeMap<>();
    addFigures(cache, LatchkeyCacheMXBean.class, figures);
    if (configuration.isStatisticsEnabled()) {
      addFigures(cache, CacheStatisticsMXBean.class, figures);
    }
    Map<String, Object> report = new LinkedHashMap<>();
    report.put("settings", settings);
    report.put("figures", figures);
    return report;
  }

  private static Method getterOf(String setting) {
    String property =
        HYPHEN.matcher(setting).replaceAll(hyphen -> StringUtils.capitalize(hyphen.group(1)));
    return Stream.of(property, property + "Enabled", property + "Factory")
        .map(name -> BeanUtils.getPropertyDescriptor(LatchkeyConfiguration.class, name))
        .filter(Objects::nonNull)
        .map(PropertyDescriptor::getReadMethod)
        .findFirst()
        .orElseThrow();
  }

  /**
   * Returns a setting in the form in which a file could give it. A user's factory is only said to
   * be there.
   */
  private static Object plain(String name, @Nullable Object setting) {
    if (setting instanceof Optional<?> optional) {
      return optional
          .map(value -> plain(name, value))
          .orElse(name.endsWith("codec") ? "none" : "never");
    } else if (setting instanceof OptionalLong limit) {
      return limit.isPresent() ? limit.getAsLong() : "none";
    } else if (setting instanceof Enum<?> choice) {
      return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
    } else if (setting instanceof Number || setting instanceof Boolean) {
      return setting;
    }
    return setting == null ? "none" : setting instanceof Duration ? setting.toString() : "custom";
  }

  /** Takes only numbers, since another attribute could show keys. */
  private static void addFigures(Cache<?, ?> cache, Class<?> mbean, Map<String, Object> figures) {
    for (PropertyDescriptor figure : BeanUtils.getPropertyDescriptors(mbean)) {
      Method getter = figure.getReadMethod();
      if (getter != null && getter.getReturnType().isPrimitive()) {
        try {
          figures.put(
              figure.getName(),
              requireNonNull(ReflectionUtils.invokeMethod(getter, cache.unwrap(mbean))));
        } catch (CacheException ignored) {
          // It is left out while the store cannot tell.
        }
      }
    }
  }
}
