package dev.latchkey.internal.methodlock;

import dev.latchkey.locking.CacheLock;
import dev.latchkey.locking.CacheLock.IfLocked;
import dev.latchkey.store.SettingParsers;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@link CacheLock} says about one method of one bean class, and what is wrong with that. */
public final class LockedMethod {
  private static final Pattern ZERO = Pattern.compile("(?i)0+ ?(ms|s|m|h|d)?|PT0+[HMS]");
  private static final Pattern CONSTANT = Pattern.compile("'([^']+)'");
  private static final Set<String> CALLBACKS =
      Set.of("jakarta.annotation.PostConstruct", "jakarta.annotation.PreDestroy");
  private static final Map<Class<?>, Object> EMPTY =
      Map.of(
          Optional.class,
          Optional.empty(),
          OptionalInt.class,
          OptionalInt.empty(),
          OptionalLong.class,
          OptionalLong.empty(),
          OptionalDouble.class,
          OptionalDouble.empty());

  public final Class<?> beanClass;
  public final Method method;
  public final String cacheName;

  /** The key's expression, for the framework to evaluate. Null for a constant or for parameters. */
  public final @Nullable String keyExpression;

  final Duration lease;
  final Duration maxWait;
  final Duration holdAtLeast;
  final boolean skips;

  private final List<String> faults = new ArrayList<>();
  private final @Nullable String constantKey;
  private final int[] keyPositions;

  /**
   * Reads the annotation.
   *
   * @param isKey tells whether the parameter at a position has {@code CacheKey}
   * @param placeholders fills those in the annotation's name and times
   */
  public LockedMethod(
      Class<?> beanClass,
      Method method,
      CacheLock annotation,
      IntPredicate isKey,
      UnaryOperator<String> placeholders) {
    this.beanClass = beanClass;
    this.method = method;
    cacheName =
        read("cacheName", annotation.cacheName(), placeholders.andThen(LockedMethod::name), "");
    holdAtLeast =
        read(
            "holdAtLeast",
            annotation.holdAtLeast(),
            placeholders.andThen(LockedMethod::timeOrZero),
            Duration.ZERO);
    Duration given =
        read(
            "lease", annotation.lease(), placeholders.andThen(SettingParsers::time), Duration.ZERO);
    lease = Collections.max(List.of(given, holdAtLeast)); // That holds also if the holder dies.
    maxWait =
        read(
            "maxWait",
            annotation.maxWait(),
            placeholders.andThen(LockedMethod::timeOrZero),
            Duration.ZERO);
    skips = annotation.ifLocked() == IfLocked.SKIP;

    String key = annotation.key().strip();
    int[] all = IntStream.range(0, method.getParameterCount()).toArray();
    int[] marked = IntStream.of(all).filter(isKey).toArray();
    keyPositions = marked.length > 0 ? marked : all;
    Matcher constant = CONSTANT.matcher(key);
    if (constant.matches()) {
      constantKey = constant.group(1);
    } else {
      constantKey =
          key.isEmpty() && all.length == 0 ? beanClass.getName() + "." + method.getName() : null;
    }
    keyExpression = key.isEmpty() || constantKey != null ? null : key;

    for (Annotation other : method.getAnnotations()) {
      if (CALLBACKS.contains(other.annotationType().getName())) {
        faults.add(
            "a @"
                + other.annotationType().getSimpleName()
                + " method is not intercepted, so it would run unlocked. Have it call another bean.");
      }
    }
    Class<?> result = method.getReturnType();
    if (skips && result.isPrimitive() && result != void.class) {
      faults.add(
          "a call that is skipped has no "
              + result
              + " to return. Return an Optional or a wrapper type.");
    }
    if (!returnsFuture()
        && (Future.class.isAssignableFrom(result)
            || CompletionStage.class.isAssignableFrom(result))) {
      faults.add(
          "@CacheLock cannot follow a "
              + result.getSimpleName()
              + ". Return a CompletableFuture or CompletionStage.");
    }
  }

  /** Returns what keeps the annotation from working in any framework. */
  public List<String> faults() {
    return List.copyOf(faults);
  }

  /** Returns the fault of a method whose caching annotation names the cache of its lock. */
  public String cacheSharedFault() {
    return "its lock would refuse its own changes to cache '"
        + cacheName
        + "'. Give @CacheLock another cacheName.";
  }

  /** Returns whether the method is declared to return a future. */
  public boolean returnsFuture() {
    return method.getReturnType() == CompletableFuture.class
        || method.getReturnType() == CompletionStage.class;
  }

  /**
   * Returns a call's key, for a method without a {@link #keyExpression}.
   *
   * @param composite makes the framework's key of several arguments, or of an array
   */
  public @Nullable Object key(
      @Nullable Object[] arguments, Function<@Nullable Object[], Object> composite) {
    if (constantKey != null) {
      return constantKey;
    }
    @Nullable Object[] parts = IntStream.of(keyPositions).mapToObj(i -> arguments[i]).toArray();
    Object first = parts[0];
    return parts.length == 1 && (first == null || !first.getClass().isArray())
        ? first
        : composite.apply(parts);
  }

  /** Returns a class that every key belongs to. */
  Class<?> keyType(Class<?> composite) {
    if (constantKey != null || keyExpression != null) {
      return constantKey != null ? String.class : Object.class;
    }
    Class<?> first = method.getParameterTypes()[keyPositions[0]];
    return keyPositions.length > 1 || first.isArray()
        ? composite
        : MethodType.methodType(first).wrap().returnType();
  }

  /** Returns the result of a skipped call, or if that is asynchronous the value in it. */
  @Nullable Object skipped(boolean async) {
    Type type = method.getGenericReturnType();
    if (async && type instanceof ParameterizedType later) {
      type = later.getActualTypeArguments()[0];
    }
    return EMPTY.get(type instanceof ParameterizedType generic ? generic.getRawType() : type);
  }

  @Override
  public String toString() {
    return Stream.of(method.getParameterTypes())
        .map(Class::getName)
        .collect(Collectors.joining(",", beanClass.getName() + "." + method.getName() + "(", ")"));
  }

  private <T> T read(String attribute, String text, Function<String, T> parser, T ifWrong) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      faults.add(
          "@CacheLock cannot have "
              + attribute
              + " = \""
              + text
              + "\". Use "
              + e.getMessage()
              + ".");
      return ifWrong;
    }
  }

  private static String name(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("a cache's name");
    }
    return text;
  }

  private static Duration timeOrZero(String text) {
    return ZERO.matcher(text).matches() ? Duration.ZERO : SettingParsers.time(text);
  }
}
