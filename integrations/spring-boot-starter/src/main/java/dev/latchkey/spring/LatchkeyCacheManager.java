package dev.latchkey.spring;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.cache.NamespaceTags;
import dev.latchkey.locking.LockingCache;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.jcache.JCacheCacheManager;

/**
 * Spring's view of a Latchkey manager. It creates caches on first use, caches futures and reactive
 * results, and hands out locking caches:
 *
 * <pre>{@code
 * LockingCache<String, Long> stock = caches.getLockingCache("stock", String.class, Long.class);
 * }</pre>
 */
public class LatchkeyCacheManager extends JCacheCacheManager {
  private final LatchkeyConfiguration<?, ?> template;

  /**
   * Wraps a manager, which stays its caller's to close.
   *
   * @param template the configuration of caches that are created on first use, or null for none
   */
  public LatchkeyCacheManager(CacheManager manager, @Nullable Configuration<?, ?> template) {
    super(manager);

    this.template =
        template instanceof CompleteConfiguration<?, ?> complete
            ? new LatchkeyConfiguration<>(complete)
            : new LatchkeyConfiguration<>();
  }

  /**
   * Returns the cache with that name, creating it with these types if there is none. A cache that
   * has no types, such as one that an annotation created, is returned without a check.
   *
   * @throws ClassCastException if the cache was created with other types
   */
  @SuppressWarnings("unchecked") // The template's types are replaced.
  public <K, V> LockingCache<K, V> getLockingCache(
      String name, Class<K> keyType, Class<V> valueType) {
    var typed = new LatchkeyConfiguration<>((CompleteConfiguration<K, V>) template);
    Cache<K, V> cache = open(name, typed.setTypes(keyType, valueType));
    Configuration<K, V> found = cache.getConfiguration(Configuration.class);
    boolean untyped = found.getKeyType() == Object.class && found.getValueType() == Object.class;
    return LockingCache.of(untyped ? cache : manager().getCache(name, keyType, valueType));
  }

  /**
   * Evicts the entries that have any of the tags from every cache, also from those of the namespace
   * that only other instances have opened. No cache's writer is called. In a transaction, others
   * see the eviction when that ends.
   *
   * @throws dev.latchkey.locking.EntryLockedException if an entry was locked, once the others are
   *     evicted
   */
  public void evictByTag(String... tags) {
    manager()
        .unwrap(NamespaceTags.class)
        .evict(
            Arrays.asList(tags),
            /* atOnce= */ false,
            SpringCache.joinTransaction(/* loads= */ false));
  }

  /**
   * Empties every cache as its {@code clear} does. This overrides a method of Spring 7, which would
   * end the application's locks and ignore its transaction.
   */
  public void resetCaches() {
    if (!manager().isClosed()) {
      for (String name : manager().getCacheNames()) {
        Cache<Object, Object> cache = manager().getCache(name);
        if (cache != null && !cache.isClosed()) {
          Objects.requireNonNull(getCache(name)).invalidate();
        }
      }
    }
  }

  @Override
  protected Collection<org.springframework.cache.Cache> loadCaches() {
    List<org.springframework.cache.Cache> caches = new ArrayList<>();
    manager().getCacheNames().forEach(name -> caches.add(getMissingCache(name)));
    return caches;
  }

  @Override
  protected org.springframework.cache.Cache getMissingCache(String name) {
    return new SpringCache(LockingCache.of(open(name, template)), isAllowNullValues());
  }

  /** Returns the cache with that name, whatever its types, creating it if there is none. */
  Cache<Object, Object> open(String name) {
    return open(name, template);
  }

  /** Returns the open cache with that name, or null. */
  @Nullable Cache<Object, Object> find(String name) {
    return isOpen(name) ? manager().getCache(name) : null;
  }

  /** Creates first, because {@code getCache} would open a declared cache without the template. */
  private <K, V> Cache<K, V> open(String name, Configuration<?, ?> configuration) {
    if (!isOpen(name)) {
      try {
        manager().createCache(name, configuration);
      } catch (CacheException e) {
        if (!isOpen(name)) {
          throw e;
        }
      }
    }
    return manager().getCache(name);
  }

  private boolean isOpen(String name) {
    for (String open : manager().getCacheNames()) {
      if (open.equals(name)) {
        return true;
      }
    }
    return false;
  }

  CacheManager manager() {
    return Objects.requireNonNull(getCacheManager());
  }
}
