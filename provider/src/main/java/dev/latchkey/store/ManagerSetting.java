package dev.latchkey.store;

import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.cache.configuration.Factory;
import org.jspecify.annotations.Nullable;

/**
 * A setting of a cache manager. A store lists its own in {@link StoreProvider#settings}, and reads
 * them with {@link BackendContext#get}:
 *
 * <pre>{@code
 * static final ManagerSetting<Boolean> SYNC =
 *     ManagerSetting.of("disk-sync", true, SettingParsers::flag);
 * }</pre>
 *
 * @param name the key after {@code latchkey.}
 * @param byDefault the value if no source has the key
 * @param parser refuses text with an {@link IllegalArgumentException} whose message says what is
 *     allowed, such as "true or false". Refused text is printed, so never refuse a secret here
 * @param adder adds a stronger source's value to a weaker one's, or is null if it replaces it
 * @param objectType the interface of an {@linkplain #ofObject object of the user's}, or else null
 */
public record ManagerSetting<T>(
    String name,
    T byDefault,
    Function<String, T> parser,
    @Nullable BinaryOperator<T> adder,
    @Nullable Class<?> objectType) {

  /** Returns a setting whose strongest source wins. */
  public static <T> ManagerSetting<T> of(String name, T byDefault, Function<String, T> parser) {
    return new ManagerSetting<>(name, byDefault, parser, null, null);
  }

  /** Returns a list, empty by default, to which every source adds. */
  public static <E> ManagerSetting<List<E>> additive(
      String name, Function<String, List<E>> parser) {
    return new ManagerSetting<>(
        name,
        List.of(),
        parser,
        (weaker, stronger) -> Stream.concat(weaker.stream(), stronger.stream()).toList(),
        null);
  }

  /**
   * Returns a setting that takes an object of the user's with that interface, or the name of its
   * class. The factory makes an instance of such a class, so a store that ignores it runs none.
   */
  public static <T> ManagerSetting<Optional<Factory<T>>> ofObject(String name, Class<T> type) {
    return new ManagerSetting<>(name, Optional.empty(), none -> Optional.empty(), null, type);
  }
}
