package dev.latchkey.internal.config;

import static dev.latchkey.internal.config.Property.PREFIX;
import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.latchkey.CacheStore;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.CopySettings;
import dev.latchkey.store.LockOwners;
import dev.latchkey.store.ManagerSetting;
import dev.latchkey.store.SettingParsers;
import dev.latchkey.store.SharedStoreSettings;
import dev.latchkey.store.StoreProvider;
import java.net.URI;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.cache.CacheException;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Configuration;
import javax.cache.configuration.Factory;
import javax.cache.configuration.FactoryBuilder;
import org.jspecify.annotations.Nullable;

/**
 * One manager's settings, checked when they are loaded and unchanging afterwards.
 *
 * <p>A cache's own properties override its code, which overrides {@code latchkey.defaults}, which
 * overrides {@code latchkey.fallback}. For one key, a system property overrides the given
 * properties, which override the file.
 */
public final class Settings {
  /** The provider's default URI, which stands for {@code latchkey.properties} if there is one. */
  public static final URI DEFAULT_URI = URI.create("latchkey:default");

  static final String CACHE = PREFIX + "cache.";
  private static final String DEFAULTS = PREFIX + "defaults.";
  private static final String FALLBACK = PREFIX + "fallback.";

  /** Marks a name whose case and punctuation are unknown, as in an environment variable. */
  private static final String LOOSE = "~";

  private static final long MAXIMUM_HEAP = Runtime.getRuntime().maxMemory();
  private static final ManagerSetting<Long> MEMORY_BUDGET =
      ManagerSetting.of(
          "memory-budget", MAXIMUM_HEAP / 4, text -> SettingParsers.budget(text, MAXIMUM_HEAP));

  private static final ManagerSetting<Optional<Factory<InstantSource>>> CLOCK =
      ManagerSetting.ofObject("clock", InstantSource.class);

  /** The table of manager settings that do not depend on the store. */
  private static final List<ManagerSetting<?>> ON_EVERY_STORE =
      List.of(
          MEMORY_BUDGET,
          CLOCK,
          LockOwners.INSTANCE_NAME,
          CopySettings.SHARED_TYPES,
          SharedStoreSettings.ALLOWED_PACKAGES);

  private final Map<String, ManagerSetting<?>> managerSettings = new TreeMap<>();
  private final Map<String, Object> managerValues = new HashMap<>();

  /** The strongest property of each cache setting, by cache name or loose name. */
  private final Map<String, Map<CacheSetting<?>, Property>> caches = new HashMap<>();

  private final Map<CacheSetting<?>, Property> defaults = new HashMap<>();
  private final Map<CacheSetting<?>, Property> fallback = new HashMap<>();
  private final ClassLoader loader;
  private final String location;
  private final StoreProvider store;

  /** The clock of caches whose code sets none, or null for the system's. */
  private final @Nullable InstantSource clock;

  Settings(
      List<Property> weakestFirst, ClassLoader loader, Function<String, StoreProvider> stores) {
    this.loader = loader;
    StoreLocation chosen = StoreLocation.of(weakestFirst);
    location = chosen.address();
    store = stores.apply(location);
    managerSettings(Stream.of(store))
        .forEach(setting -> managerSettings.put(setting.name(), setting));
    for (Property property : chosen.otherSettings()) {
      ManagerSetting<?> setting = managerSettings.get(property.key().substring(PREFIX.length()));
      if (setting != null && setting.objectType() != null) {
        managerValues.put(setting.name(), objectFactory(property, setting.objectType()));
      } else if (setting != null) {
        addManagerSetting(setting, property);
      } else {
        addCacheSetting(property);
      }
    }
    fallback.forEach(defaults::putIfAbsent);
    clock = get(CLOCK).map(Factory::create).orElse(null);
  }

  /**
   * Reads the file that the URI stands for, the given properties and the system properties.
   *
   * @param stores finds the provider for a value of {@code latchkey.store}
   * @throws javax.cache.CacheException if the file cannot be read, or a key or value is wrong
   */
  public static Settings load(
      URI uri, ClassLoader loader, Properties given, Function<String, StoreProvider> stores) {
    return new Settings(
        SettingSources.read(uri, loader, given, System.getProperties()), loader, stores);
  }

  /** Returns every key that does not name a cache, on any of these stores. */
  public static Set<String> keys(Stream<StoreProvider> stores) {
    return Stream.of(
            Stream.of(StoreLocation.KEY),
            managerSettings(stores).map(setting -> PREFIX + setting.name()),
            CacheSetting.all().keySet().stream().map(DEFAULTS::concat))
        .flatMap(keys -> keys)
        .collect(toUnmodifiableSet());
  }

  /** Returns the keys whose values add up across sources, on any of these stores. */
  public static Set<String> additiveKeys(Stream<StoreProvider> stores) {
    return managerSettings(stores)
        .filter(setting -> setting.adder() != null)
        .map(setting -> PREFIX + setting.name())
        .collect(toUnmodifiableSet());
  }

  /** Returns the store that {@code latchkey.store} chose. */
  public StoreProvider store() {
    return store;
  }

  /** Returns what the store needs to open its backend. */
  public BackendContext backendContext(Executor threads) {
    return new BackendContext(
        location, Map.copyOf(managerValues), get(MEMORY_BUDGET), loader, threads);
  }

  /** Returns whether the cache has settings of its own. */
  public boolean declares(String cacheName) {
    return caches.containsKey(cacheName) || caches.containsKey(loose(cacheName));
  }

  /** Returns the store of caches that name none. */
  public CacheStore defaultStore() {
    return storeOf(defaults);
  }

  /** Returns the names of the caches whose own settings put them on that store. */
  public List<String> cachesOn(CacheStore store) {
    return declaredNames()
        .filter(name -> declaredFor(name).containsKey(CacheSetting.STORE))
        .filter(name -> storeOf(name) == store)
        .sorted()
        .toList();
  }

  /** Returns the store of a cache whose code names none. */
  public CacheStore storeOf(String cacheName) {
    return storeOf(declaredFor(cacheName));
  }

  /**
   * Tries each default and declared setting that no other overrides, in a configuration that has
   * only that setting and the cache's store.
   *
   * @throws javax.cache.CacheException naming the first property for which there is a refusal
   */
  public void checkCacheSettings(Function<LatchkeyConfiguration<?, ?>, Optional<String>> refusal) {
    if (clock != null) {
      refusal
          .apply(new LatchkeyConfiguration<>().setClock(clock).setStore(defaultStore()))
          .ifPresent(
              reason -> {
                throw new CacheException("Bad setting latchkey.clock: " + reason);
              });
    }
    for (var level :
        Stream.concat(Stream.of(defaults), declaredNames().map(this::declaredFor)).toList()) {
      level.forEach(
          (setting, property) -> {
            Optional<String> reason =
                refusal.apply(tryAlone(setting, property).setStore(storeOf(level)));
            if (reason.isPresent()) {
              throw property.refused(reason.get());
            }
          });
      checkRefreshComesFirst(level);
    }
  }

  /** Any other mismatch shows only when the cache is created, since its code has a say. */
  private void checkRefreshComesFirst(Map<CacheSetting<?>, Property> level) {
    Property refresh = level.get(CacheSetting.REFRESH_AFTER_WRITE);
    Property expiry = level.get(CacheSetting.EXPIRE_AFTER_WRITE);
    if (refresh != null && expiry != null) {
      var age = tryAlone(CacheSetting.REFRESH_AFTER_WRITE, refresh).getRefreshAfterWrite();
      var lifetime = tryAlone(CacheSetting.EXPIRE_AFTER_WRITE, expiry).getExpireAfterWrite();
      if (age.isPresent() && lifetime.isPresent() && age.get().compareTo(lifetime.get()) >= 0) {
        throw refresh.refused("It must be shorter than expire-after-write.");
      }
    }
  }

  /**
   * Returns a cache's final configuration, detached from {@code code}. If the result is resolved
   * again under another name, what came from the defaults still counts as a default, and the rest
   * as set in code.
   *
   * @param adjustDefaults has the last word on the defaults, before they fill in
   */
  public <K, V> LatchkeyConfiguration<K, V> resolve(
      String cacheName,
      Configuration<K, V> code,
      Consumer<LatchkeyConfiguration<?, ?>> adjustDefaults) {
    LatchkeyConfiguration<K, V> own = copy(code);
    declaredFor(cacheName)
        .forEach((setting, property) -> setting.binder.bind(own, property, loader));
    var inherited = new LatchkeyConfiguration<K, V>();
    defaults.forEach((setting, property) -> setting.binder.bind(inherited, property, loader));
    adjustDefaults.accept(inherited);
    return own.withDefaults(inherited).setClock(own.getClock() != null ? own.getClock() : clock);
  }

  private CacheStore storeOf(Map<CacheSetting<?>, Property> level) {
    Property property = level.getOrDefault(CacheSetting.STORE, defaults.get(CacheSetting.STORE));
    return property == null
        ? CacheSetting.STORE.byDefault
        : tryAlone(CacheSetting.STORE, property).getStore();
  }

  /** Leaves out a loose name that stands for one of the exact ones. */
  private Stream<String> declaredNames() {
    Set<String> covered =
        caches.keySet().stream()
            .filter(name -> !name.startsWith(LOOSE))
            .map(Settings::loose)
            .collect(toUnmodifiableSet());
    return caches.keySet().stream().filter(name -> !covered.contains(name));
  }

  private Map<CacheSetting<?>, Property> declaredFor(String cacheName) {
    var declared = new HashMap<>(caches.getOrDefault(cacheName, Map.of()));
    declared.putAll(caches.getOrDefault(loose(cacheName), Map.of()));
    return declared;
  }

  private static <K, V> LatchkeyConfiguration<K, V> copy(Configuration<K, V> code) {
    if (code instanceof CompleteConfiguration<K, V> complete) {
      return new LatchkeyConfiguration<>(complete);
    }
    var copy = new LatchkeyConfiguration<K, V>().setTypes(code.getKeyType(), code.getValueType());
    return code.isStoreByValue() ? copy : copy.setStoreByValue(false);
  }

  private static Stream<ManagerSetting<?>> managerSettings(Stream<StoreProvider> stores) {
    return Stream.concat(
        ON_EVERY_STORE.stream(), stores.flatMap(store -> store.settings().stream()));
  }

  @SuppressWarnings("unchecked") // Only the setting's own parser and adder made the value.
  private <T> T get(ManagerSetting<T> setting) {
    return (T) managerValues.getOrDefault(setting.name(), setting.byDefault());
  }

  private <T> void addManagerSetting(ManagerSetting<T> setting, Property property) {
    T value = property.parse(setting.parser());
    var adder = setting.adder();
    managerValues.put(setting.name(), adder == null ? value : adder.apply(get(setting), value));
  }

  private Optional<Factory<?>> objectFactory(Property property, Class<?> type) {
    Object given = property.object();
    if (type.isInstance(given)) {
      return Optional.of(new FactoryBuilder.SingletonFactory<>(given));
    } else if (given instanceof String) {
      return Optional.ofNullable(NamedFactory.of(property, type, loader));
    }
    throw property.refused(
        "it is a %s. Use a %s, or the name of such a class"
            .formatted(given.getClass().getName(), type.getName()));
  }

  private void addCacheSetting(Property property) {
    String key = property.key();
    String name = key.substring(key.lastIndexOf('.') + 1);
    String scope = key.substring(0, key.length() - name.length());
    Map<CacheSetting<?>, Property> level;
    if (scope.equals(DEFAULTS)) {
      level = defaults;
    } else if (scope.equals(FALLBACK)) {
      level = fallback;
    } else if (scope.startsWith(CACHE) && scope.length() > CACHE.length()) {
      String cache = scope.substring(CACHE.length(), scope.length() - 1);
      level =
          caches.computeIfAbsent(
              cache.startsWith(LOOSE) ? loose(cache) : cache, unused -> new HashMap<>());
    } else {
      throw property.refused(unknownKey(key, name));
    }
    CacheSetting<?> setting = CacheSetting.all().get(name);
    if (setting == null) {
      throw property.refused(Spelling.unknown(name, CacheSetting.all().keySet()));
    }
    tryAlone(setting, property); // Refuses a bad value, also one that a stronger source overrides.
    level.put(setting, property);
  }

  private LatchkeyConfiguration<?, ?> tryAlone(CacheSetting<?> setting, Property property) {
    var configuration = new LatchkeyConfiguration<>();
    setting.binder.bind(configuration, property, loader);
    return configuration;
  }

  private static String loose(String cacheName) {
    return LOOSE + cacheName.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
  }

  private String unknownKey(String key, String lastPart) {
    String name = key.substring(PREFIX.length());
    String setting = Spelling.closest(lastPart, CacheSetting.all().keySet()).orElse("SETTING");
    int firstDot = name.indexOf('.');
    int lastDot = name.lastIndexOf('.');
    String cache = firstDot < lastDot ? name.substring(firstDot + 1, lastDot) : "NAME";
    var allowed = new ArrayList<>(managerSettings.keySet());
    allowed.addAll(List.of("store", "defaults." + setting, "cache." + cache + "." + setting));
    return Spelling.unknown(name, allowed);
  }
}
