package dev.latchkey.internal.config;

import dev.latchkey.CacheStore;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.LockedWrites;
import dev.latchkey.Tagger;
import dev.latchkey.store.SettingParsers;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import javax.cache.configuration.Factory;
import org.jspecify.annotations.Nullable;

/**
 * The table of a cache's settings. A new setting is a row here, and a getter and a setter in {@link
 * LatchkeyConfiguration}. Keys, error messages, defaults, copying and equality follow from the row.
 *
 * @param <T> the serializable type in which the configuration keeps the value, or {@code Void} if
 *     JCache's own fields keep it
 */
public final class CacheSetting<T extends @Nullable Object> {
  /** How the configuration keeps a limit of {@code none}. */
  public static final long NO_LIMIT = 0;

  private static final Map<String, CacheSetting<?>> BY_NAME = new TreeMap<>();

  public static final CacheSetting<CacheStore> STORE =
      row(
          "store",
          CacheStore.MANAGER,
          (cache, property, loader) ->
              cache.setStore(property.parseSecret(SettingParsers.choice(CacheStore.class))));
  public static final CacheSetting<Long> MAXIMUM_SIZE =
      row(
          "maximum-size",
          NO_LIMIT,
          SettingParsers::countLimit,
          LatchkeyConfiguration::setMaximumSize);
  public static final CacheSetting<Long> MAXIMUM_MEMORY =
      row(
          "maximum-memory",
          NO_LIMIT,
          SettingParsers::sizeLimit,
          LatchkeyConfiguration::setMaximumMemory);
  public static final CacheSetting<Void> EXPIRE_AFTER_WRITE =
      row(
          "expire-after-write",
          null,
          SettingParsers::lifetime,
          (cache, time) -> cache.setExpireAfterWrite(time.orElse(null)));
  public static final CacheSetting<Void> EXPIRE_AFTER_ACCESS =
      row(
          "expire-after-access",
          null,
          SettingParsers::lifetime,
          (cache, time) -> cache.setExpireAfterAccess(time.orElse(null)));
  public static final CacheSetting<@Nullable Duration> REFRESH_AFTER_WRITE =
      row(
          "refresh-after-write",
          null,
          SettingParsers::lifetime,
          (cache, time) -> cache.setRefreshAfterWrite(time.orElse(null)));
  public static final CacheSetting<Void> STORE_BY_VALUE =
      row("store-by-value", null, SettingParsers::flag, LatchkeyConfiguration::setStoreByValue);
  public static final CacheSetting<Boolean> STORE_ENCODED =
      row("store-encoded", false, SettingParsers::flag, LatchkeyConfiguration::setStoreEncoded);
  public static final CacheSetting<Void> STATISTICS =
      row("statistics", null, SettingParsers::flag, LatchkeyConfiguration::setStatisticsEnabled);
  public static final CacheSetting<Void> MANAGEMENT =
      row("management", null, SettingParsers::flag, LatchkeyConfiguration::setManagementEnabled);
  public static final CacheSetting<Boolean> JMX_SHOW_KEYS =
      row("jmx-show-keys", false, SettingParsers::flag, LatchkeyConfiguration::setJmxShowKeys);
  public static final CacheSetting<Boolean> JMX_BREAK_LOCKS =
      row("jmx-break-locks", false, SettingParsers::flag, LatchkeyConfiguration::setJmxBreakLocks);
  public static final CacheSetting<Boolean> EVICTABLE =
      row("evictable", true, SettingParsers::flag, LatchkeyConfiguration::setEvictable);
  public static final CacheSetting<Boolean> NEAR_CACHE =
      row("near-cache", false, SettingParsers::flag, LatchkeyConfiguration::setNearCache);
  public static final CacheSetting<LockedWrites> LOCKED_WRITES =
      row(
          "locked-writes",
          LockedWrites.REFUSE,
          SettingParsers.choice(LockedWrites.class),
          LatchkeyConfiguration::setLockedWrites);
  public static final CacheSetting<Integer> FEED_RETENTION =
      row("feed-retention", 10_000, SettingParsers::count, LatchkeyConfiguration::setFeedRetention);
  public static final CacheSetting<Duration> BUSY_TIMEOUT =
      row(
          "busy-timeout",
          Duration.ofMinutes(2),
          SettingParsers::time,
          LatchkeyConfiguration::setBusyTimeout);
  public static final CacheSetting<@Nullable Tagger<?, ?>> TAGGER =
      row(
          "tagger",
          null,
          (cache, property, loader) -> {
            Factory<Tagger<Object, Object>> named = NamedFactory.of(property, Tagger.class, loader);
            cache.setTagger(named == null ? null : named.create());
          });
  public static final CacheSetting<@Nullable Factory<?>> KEY_CODEC =
      row(
          "key-codec",
          null,
          (cache, property, loader) ->
              cache.setKeyCodecFactory(CodecFactories.forKeys(property, loader)));
  public static final CacheSetting<@Nullable Factory<?>> VALUE_CODEC =
      row(
          "value-codec",
          null,
          (cache, property, loader) ->
              cache.setValueCodecFactory(
                  CodecFactories.forValues(property, cache.getValueType(), loader)));

  /** Parses a property, and passes the value to the configuration's setter. */
  interface Binder {
    void bind(LatchkeyConfiguration<?, ?> cache, Property property, ClassLoader loader);
  }

  public final String name;
  public final T byDefault;
  final Binder binder;

  private CacheSetting(String name, T byDefault, Binder binder) {
    this.name = name;
    this.byDefault = byDefault;
    this.binder = binder;
  }

  /** Returns every setting by its name, in alphabetical order. */
  public static Map<String, CacheSetting<?>> all() {
    return Collections.unmodifiableMap(BY_NAME);
  }

  private static <T extends @Nullable Object, P> CacheSetting<T> row(
      String name,
      @Nullable T byDefault,
      Function<String, P> parser,
      BiConsumer<LatchkeyConfiguration<?, ?>, P> setter) {
    return row(
        name, byDefault, (cache, property, loader) -> setter.accept(cache, property.parse(parser)));
  }

  @SuppressWarnings("NullAway") // The default is null only in rows whose type allows it.
  private static <T extends @Nullable Object> CacheSetting<T> row(
      String name, @Nullable T byDefault, Binder binder) {
    var setting = new CacheSetting<T>(name, byDefault, binder);
    BY_NAME.put(name, setting);
    return setting;
  }
}
