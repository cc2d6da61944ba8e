package dev.latchkey;

import static dev.latchkey.internal.config.CacheSetting.NO_LIMIT;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.config.CacheSetting;
import dev.latchkey.internal.config.FixedExpiryPolicy;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Factory;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheWriter;
import org.jspecify.annotations.Nullable;

/**
 * JCache's configuration with Latchkey's own settings. Calls chain in any order.
 *
 * <p>A cache's {@code latchkey.cache.NAME.*} properties override what is set here, and {@code
 * latchkey.defaults.*} fills in what is not. Calling a setter counts as setting it, even to the
 * value that it already has.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public class LatchkeyConfiguration<K, V> extends MutableConfiguration<K, V> {
  private static final long serialVersionUID = 2L;

  /** The settings that a cache which is not evictable does not take from the defaults. */
  private static final List<CacheSetting<?>> EVICTING =
      List.of(
          CacheSetting.MAXIMUM_SIZE,
          CacheSetting.MAXIMUM_MEMORY,
          CacheSetting.EXPIRE_AFTER_WRITE,
          CacheSetting.EXPIRE_AFTER_ACCESS,
          CacheSetting.REFRESH_AFTER_WRITE);

  /** The names of the settings that defaults must leave alone. */
  private final HashSet<String> chosen = new HashSet<>();

  /** By name, the values that JCache has no field for. An absent one is at its default. */
  private final HashMap<String, @Nullable Object> values = new HashMap<>();

  private transient @Nullable InstantSource clock;
  private transient @Nullable Executor refreshExecutor;

  /** Creates a configuration in which nothing is set. */
  public LatchkeyConfiguration() {}

  /**
   * Creates a detached copy. Of a configuration that is not Latchkey's, whatever differs from
   * JCache's default counts as set.
   */
  public LatchkeyConfiguration(CompleteConfiguration<K, V> configuration) {
    super(configuration);
    if (configuration instanceof LatchkeyConfiguration<K, V> ours) {
      chosen.addAll(ours.chosen);
      values.putAll(ours.values);
      clock = ours.clock;
      refreshExecutor = ours.refreshExecutor;
      return;
    }
    if (!isStoreByValue) {
      chose(CacheSetting.STORE_BY_VALUE);
    }
    if (isStatisticsEnabled) {
      chose(CacheSetting.STATISTICS);
    }
    if (isManagementEnabled) {
      chose(CacheSetting.MANAGEMENT);
    }
    if (!EternalExpiryPolicy.factoryOf().equals(expiryPolicyFactory)) {
      chose(CacheSetting.EXPIRE_AFTER_WRITE).chose(CacheSetting.EXPIRE_AFTER_ACCESS);
    }
  }

  /**
   * Returns a copy in which {@code defaults} fills in, as {@code latchkey.defaults} does, the
   * settings that are not set here. They still count as not set in the copy. A cache that is not
   * evictable gets no default limit, expiry or refresh.
   */
  public LatchkeyConfiguration<K, V> withDefaults(LatchkeyConfiguration<?, ?> defaults) {
    var copy = new LatchkeyConfiguration<>(this);
    copy.take(defaults, setting -> defaults.isChosen(setting) && !isChosen(setting));
    if (!copy.isEvictable()) {
      copy.take(
          new LatchkeyConfiguration<>(),
          setting -> EVICTING.contains(setting) && !isChosen(setting));
    }
    return copy;
  }

  private void take(LatchkeyConfiguration<?, ?> from, Predicate<CacheSetting<?>> wanted) {
    CacheSetting.all().values().stream()
        .filter(wanted)
        .forEach(setting -> values.put(setting.name, from.get(setting)));
    isStoreByValue = (wanted.test(CacheSetting.STORE_BY_VALUE) ? from : this).isStoreByValue;
    isStatisticsEnabled = (wanted.test(CacheSetting.STATISTICS) ? from : this).isStatisticsEnabled;
    isManagementEnabled = (wanted.test(CacheSetting.MANAGEMENT) ? from : this).isManagementEnabled;
    boolean write = wanted.test(CacheSetting.EXPIRE_AFTER_WRITE);
    boolean access = wanted.test(CacheSetting.EXPIRE_AFTER_ACCESS);
    if (write && access) {
      expiryPolicyFactory = from.expiryPolicyFactory;
    } else if (write || access) {
      expireAfter(
          (write ? from : this).getExpireAfterWrite().orElse(null),
          (access ? from : this).getExpireAfterAccess().orElse(null));
    }
  }

  /** Returns where the cache keeps its entries. */
  public CacheStore getStore() {
    return get(CacheSetting.STORE);
  }

  /** With {@link CacheStore#HEAP}, keeps the cache in this JVM whatever the manager's store is. */
  public LatchkeyConfiguration<K, V> setStore(CacheStore store) {
    return set(CacheSetting.STORE, requireNonNull(store, "store"));
  }

  /** Returns the most entries that the cache keeps, if there is such a limit. */
  public OptionalLong getMaximumSize() {
    return getLimit(CacheSetting.MAXIMUM_SIZE);
  }

  /** Limits the number of entries, and takes the cache out of the shared memory budget. */
  public LatchkeyConfiguration<K, V> setMaximumSize(long entries) {
    return setMaximumSize(OptionalLong.of(entries));
  }

  /** Limits the number of entries or, if empty, declines a default limit. */
  public LatchkeyConfiguration<K, V> setMaximumSize(OptionalLong entries) {
    return setLimit(CacheSetting.MAXIMUM_SIZE, entries);
  }

  /** Returns the most bytes that the cache keeps, if there is such a limit. */
  public OptionalLong getMaximumMemory() {
    return getLimit(CacheSetting.MAXIMUM_MEMORY);
  }

  /** Limits the estimated size in bytes. With a maximum size as well, both hold. */
  public LatchkeyConfiguration<K, V> setMaximumMemory(long bytes) {
    return setMaximumMemory(OptionalLong.of(bytes));
  }

  /** Limits the estimated size in bytes or, if empty, declines a default limit. */
  public LatchkeyConfiguration<K, V> setMaximumMemory(OptionalLong bytes) {
    return setLimit(CacheSetting.MAXIMUM_MEMORY, bytes);
  }

  /** Returns how long an entry lives after its last write, if the cache expires that way. */
  public Optional<Duration> getExpireAfterWrite() {
    return fixedExpiry().map(FixedExpiryPolicy::afterWrite);
  }

  /**
   * Ends an entry this long after its last write, in place of any expiry policy. Null means never.
   *
   * @throws IllegalArgumentException if it is not positive
   */
  public LatchkeyConfiguration<K, V> setExpireAfterWrite(@Nullable Duration lifetime) {
    expireAfter(lifetime, getExpireAfterAccess().orElse(null));
    return chose(CacheSetting.EXPIRE_AFTER_WRITE);
  }

  /** Returns how long an entry lives after its last use, if the cache expires that way. */
  public Optional<Duration> getExpireAfterAccess() {
    return fixedExpiry().map(FixedExpiryPolicy::afterAccess);
  }

  /**
   * Ends an entry this long after its last read or write, in place of any expiry policy. Null means
   * never. Together with expiry after write, whichever comes first ends the entry.
   *
   * @throws IllegalArgumentException if it is not positive
   */
  public LatchkeyConfiguration<K, V> setExpireAfterAccess(@Nullable Duration lifetime) {
    expireAfter(getExpireAfterWrite().orElse(null), lifetime);
    return chose(CacheSetting.EXPIRE_AFTER_ACCESS);
  }

  private void expireAfter(@Nullable Duration write, @Nullable Duration access) {
    expiryPolicyFactory =
        write == null && access == null
            ? EternalExpiryPolicy.factoryOf()
            : new FixedExpiryPolicy(write, access).factory();
  }

  private Optional<FixedExpiryPolicy> fixedExpiry() {
    return FixedExpiryPolicy.madeBy(expiryPolicyFactory);
  }

  /** Returns how long after its last write an entry is reloaded, if the cache refreshes. */
  public Optional<Duration> getRefreshAfterWrite() {
    return Optional.ofNullable(get(CacheSetting.REFRESH_AFTER_WRITE));
  }

  /**
   * Has the first read of an entry that is this old reload it, while other readers get the old
   * value. Null means never. It must be shorter than the expiry, or the cache cannot be created.
   *
   * @throws IllegalArgumentException if it is not positive
   */
  public LatchkeyConfiguration<K, V> setRefreshAfterWrite(@Nullable Duration age) {
    if (age != null && (age.isNegative() || age.isZero())) {
      throw new IllegalArgumentException("refresh-after-write must be positive, but is " + age);
    }
    return set(CacheSetting.REFRESH_AFTER_WRITE, age);
  }

  /** Returns where the cache's loader refreshes entries, or null for the manager's own threads. */
  public @Nullable Executor getRefreshExecutor() {
    return refreshExecutor;
  }

  /**
   * Sets where the cache's loader refreshes entries. Null means the manager's own threads. The
   * executor is never shut down, is not serialized, and has no part in {@link #equals}.
   */
  public LatchkeyConfiguration<K, V> setRefreshExecutor(@Nullable Executor executor) {
    refreshExecutor = executor;
    return this;
  }

  /** Returns whether the memory budget, default limits and default expiry apply to the cache. */
  public boolean isEvictable() {
    return get(CacheSetting.EVICTABLE);
  }

  /**
   * With false, the cache is never evicted for the memory budget and gets no default limit or
   * expiry. Its own limits and expiry still hold.
   */
  public LatchkeyConfiguration<K, V> setEvictable(boolean evictable) {
    return set(CacheSetting.EVICTABLE, evictable);
  }

  /** Returns whether this JVM keeps what it reads from a shared store. */
  public boolean isNearCache() {
    return get(CacheSetting.NEAR_CACHE);
  }

  /**
   * With true, this JVM keeps what it reads from a shared store in its own heap, within the memory
   * budget. Once a write has returned, no JVM reads the older value. The heap store ignores this.
   */
  public LatchkeyConfiguration<K, V> setNearCache(boolean nearCache) {
    return set(CacheSetting.NEAR_CACHE, nearCache);
  }

  /** Returns what happens to a change that meets a lock. */
  public LockedWrites getLockedWrites() {
    return get(CacheSetting.LOCKED_WRITES);
  }

  /** Sets what happens to a change that meets a lock. By default it is refused. */
  public LatchkeyConfiguration<K, V> setLockedWrites(LockedWrites lockedWrites) {
    return set(CacheSetting.LOCKED_WRITES, requireNonNull(lockedWrites, "locked-writes"));
  }

  /** Returns whether the cache's MBean shows the keys of the locks that it lists. */
  public boolean isJmxShowKeys() {
    return get(CacheSetting.JMX_SHOW_KEYS);
  }

  /** Lets the cache's MBean show the keys of the locks that it lists, which may be secrets. */
  public LatchkeyConfiguration<K, V> setJmxShowKeys(boolean show) {
    return set(CacheSetting.JMX_SHOW_KEYS, show);
  }

  /** Returns whether the cache's MBean can break locks. */
  public boolean isJmxBreakLocks() {
    return get(CacheSetting.JMX_BREAK_LOCKS);
  }

  /** Lets whoever reaches the cache's MBean break its locks. */
  public LatchkeyConfiguration<K, V> setJmxBreakLocks(boolean allow) {
    return set(CacheSetting.JMX_BREAK_LOCKS, allow);
  }

  /** Returns how many changes the feed keeps. */
  public int getFeedRetention() {
    return get(CacheSetting.FEED_RETENTION);
  }

  /** Sets how many changes the feed keeps for readers that are behind: 10,000 by default. */
  public LatchkeyConfiguration<K, V> setFeedRetention(int changes) {
    requirePositive(CacheSetting.FEED_RETENTION, changes);
    return set(CacheSetting.FEED_RETENTION, changes);
  }

  /** Returns how long a call waits for another's loader, writer or processor. */
  public Duration getBusyTimeout() {
    return get(CacheSetting.BUSY_TIMEOUT);
  }

  /** Sets how long a call waits for another's loader, writer or processor: 2 minutes by default. */
  public LatchkeyConfiguration<K, V> setBusyTimeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("busy-timeout must be positive, but is " + timeout);
    }
    return set(CacheSetting.BUSY_TIMEOUT, timeout);
  }

  /** Returns what makes the codec for keys, or null if the store encodes them itself. */
  @SuppressWarnings("unchecked")
  public @Nullable Factory<Codec<K>> getKeyCodecFactory() {
    return (Factory<Codec<K>>) get(CacheSetting.KEY_CODEC);
  }

  /** Sets how a store that keeps bytes encodes keys. Null means the store's own way. */
  public LatchkeyConfiguration<K, V> setKeyCodecFactory(
      @Nullable Factory<? extends Codec<K>> factory) {
    return set(CacheSetting.KEY_CODEC, factory);
  }

  /** Returns what makes the codec for values, or null if the store encodes them itself. */
  @SuppressWarnings("unchecked")
  public @Nullable Factory<Codec<V>> getValueCodecFactory() {
    return (Factory<Codec<V>>) get(CacheSetting.VALUE_CODEC);
  }

  /** Sets how a store that keeps bytes encodes values. Null means the store's own way. */
  public LatchkeyConfiguration<K, V> setValueCodecFactory(
      @Nullable Factory<? extends Codec<V>> factory) {
    return set(CacheSetting.VALUE_CODEC, factory);
  }

  /** Returns whether the heap store keeps values as the bytes of their codec. */
  public boolean isStoreEncoded() {
    return get(CacheSetting.STORE_ENCODED);
  }

  /**
   * With true, the heap store keeps each value as the one array that the value codec makes of it,
   * and decodes that for every read. It has no effect on a cache without a value codec.
   */
  public LatchkeyConfiguration<K, V> setStoreEncoded(boolean encoded) {
    return set(CacheSetting.STORE_ENCODED, encoded);
  }

  /** Returns what derives tags from keys and values, or null. */
  @SuppressWarnings("unchecked")
  public @Nullable Tagger<? super K, ? super V> getTagger() {
    return (Tagger<? super K, ? super V>) get(CacheSetting.TAGGER);
  }

  /** Sets what derives tags from the key and value of every write and load. Null means nothing. */
  public LatchkeyConfiguration<K, V> setTagger(@Nullable Tagger<? super K, ? super V> tagger) {
    return set(CacheSetting.TAGGER, tagger);
  }

  /** Returns the clock for leases and expiry, or null for the system's. */
  public @Nullable InstantSource getClock() {
    return clock;
  }

  /**
   * Sets the heap store's clock for leases and expiry, so that a test can move time. Null means the
   * system's. The clock is not serialized, and has no part in {@link #equals}.
   */
  public LatchkeyConfiguration<K, V> setClock(@Nullable InstantSource clock) {
    this.clock = clock;
    return this;
  }

  @Override
  public LatchkeyConfiguration<K, V> setTypes(Class<K> keyType, Class<V> valueType) {
    super.setTypes(keyType, valueType);
    return this;
  }

  @Override
  public LatchkeyConfiguration<K, V> addCacheEntryListenerConfiguration(
      CacheEntryListenerConfiguration<K, V> listener) {
    super.addCacheEntryListenerConfiguration(listener);
    return this;
  }

  @Override
  public LatchkeyConfiguration<K, V> removeCacheEntryListenerConfiguration(
      CacheEntryListenerConfiguration<K, V> listener) {
    super.removeCacheEntryListenerConfiguration(listener);
    return this;
  }

  @Override
  public LatchkeyConfiguration<K, V> setCacheLoaderFactory(
      @Nullable Factory<? extends CacheLoader<K, V>> factory) {
    super.setCacheLoaderFactory(factory);
    return this;
  }

  @Override
  public LatchkeyConfiguration<K, V> setCacheWriterFactory(
      @Nullable Factory<? extends CacheWriter<? super K, ? super V>> factory) {
    super.setCacheWriterFactory(factory);
    return this;
  }

  /** Sets the expiry policy, in place of expiry after write or access. Null means never. */
  @Override
  public LatchkeyConfiguration<K, V> setExpiryPolicyFactory(
      @Nullable Factory<? extends ExpiryPolicy> factory) {
    super.setExpiryPolicyFactory(factory);
    return chose(CacheSetting.EXPIRE_AFTER_WRITE).chose(CacheSetting.EXPIRE_AFTER_ACCESS);
  }

  @Override
  public LatchkeyConfiguration<K, V> setReadThrough(boolean readThrough) {
    super.setReadThrough(readThrough);
    return this;
  }

  @Override
  public LatchkeyConfiguration<K, V> setWriteThrough(boolean writeThrough) {
    super.setWriteThrough(writeThrough);
    return this;
  }

  @Override
  public LatchkeyConfiguration<K, V> setStoreByValue(boolean storeByValue) {
    super.setStoreByValue(storeByValue);
    return chose(CacheSetting.STORE_BY_VALUE);
  }

  @Override
  public LatchkeyConfiguration<K, V> setStatisticsEnabled(boolean enabled) {
    super.setStatisticsEnabled(enabled);
    return chose(CacheSetting.STATISTICS);
  }

  @Override
  public LatchkeyConfiguration<K, V> setManagementEnabled(boolean enabled) {
    super.setManagementEnabled(enabled);
    return chose(CacheSetting.MANAGEMENT);
  }

  /** A plain {@link MutableConfiguration} compares as one with our settings at their defaults. */
  @Override
  public boolean equals(@Nullable Object other) {
    if (!super.equals(other)) {
      return false;
    }
    LatchkeyConfiguration<?, ?> that =
        other instanceof LatchkeyConfiguration<?, ?> ours ? ours : new LatchkeyConfiguration<>();
    return CacheSetting.all().values().stream()
        .allMatch(setting -> Objects.equals(get(setting), that.get(setting)));
  }

  /** Leaves our settings out, because a plain configuration's {@code equals} cannot see them. */
  @Override
  public int hashCode() {
    return super.hashCode();
  }

  @SuppressWarnings("unchecked") // A value is only ever stored under its own setting.
  private <T extends @Nullable Object> T get(CacheSetting<T> setting) {
    return (T) values.getOrDefault(setting.name, setting.byDefault);
  }

  private <T extends @Nullable Object> LatchkeyConfiguration<K, V> set(
      CacheSetting<T> setting, @Nullable T value) {
    values.put(setting.name, value);
    return chose(setting);
  }

  private OptionalLong getLimit(CacheSetting<Long> setting) {
    return get(setting) == NO_LIMIT ? OptionalLong.empty() : OptionalLong.of(get(setting));
  }

  private LatchkeyConfiguration<K, V> setLimit(CacheSetting<Long> setting, OptionalLong limit) {
    limit.ifPresent(value -> requirePositive(setting, value));
    return set(setting, limit.orElse(NO_LIMIT));
  }

  private LatchkeyConfiguration<K, V> chose(CacheSetting<?> setting) {
    chosen.add(setting.name);
    return this;
  }

  private boolean isChosen(CacheSetting<?> setting) {
    return chosen.contains(setting.name);
  }

  private static void requirePositive(CacheSetting<?> setting, long value) {
    if (value <= 0) {
      throw new IllegalArgumentException(setting.name + " must be positive, but is " + value);
    }
  }
}
