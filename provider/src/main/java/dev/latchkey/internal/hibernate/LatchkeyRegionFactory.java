package dev.latchkey.internal.hibernate;

import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.configuration.Configuration;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.cache.cfg.spi.DomainDataRegionBuildingContext;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.cache.jcache.ConfigSettings;
import org.hibernate.cache.jcache.internal.JCacheAccessImpl;
import org.hibernate.cache.jcache.internal.JCacheRegionFactory;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.cache.spi.support.DomainDataStorageAccess;
import org.hibernate.cache.spi.support.StorageAccess;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Hibernate's JCache region factory, with two things that a cache cannot do by itself because it
 * never learns which session factory is calling: {@link ManagerLease} keeps factories out of each
 * other's manager, and {@link FingerprintedStorage} keeps them from reading rows of another
 * mapping. On another provider's manager it does just what its superclass does.
 *
 * <p>Applications on the module path name this class in a setting, so its name must stay.
 */
@SuppressWarnings({"exports", "serial"}) // Only Hibernate calls it, and never serializes it.
public final class LatchkeyRegionFactory extends JCacheRegionFactory {
  private final FactoryMappings mappings = new FactoryMappings();

  private volatile @Nullable ManagerLease lease;

  /** For Hibernate. */
  public LatchkeyRegionFactory() {}

  @Override
  public CacheTransactionSynchronization createTransactionContext(
      SharedSessionContractImplementor session) {
    return new DatedTransaction(this);
  }

  @Override
  protected CacheManager resolveCacheManager(
      SessionFactoryOptions options, Map<String, Object> settings) {
    boolean named =
        settings.get(ConfigSettings.CACHE_MANAGER) != null
            || settings.get(ConfigSettings.CONFIG_URI) != null;
    ManagerLease taken =
        named
            ? ManagerLease.ofNamed(super.resolveCacheManager(options, settings))
            : ManagerLease.ofDefault(() -> super.resolveCacheManager(options, settings));
    lease = taken;
    return taken.manager();
  }

  @Override
  protected void prepareForUse(SessionFactoryOptions options, Map<String, Object> settings) {
    try {
      super.prepareForUse(options, settings);
    } catch (RuntimeException e) {
      releaseFromUse(); // Hibernate does not stop a factory that failed to start.
      throw e;
    }
  }

  @Override
  protected void releaseFromUse() {
    ManagerLease ending = lease;
    lease = null;
    if (ending != null) {
      ending.end();
    }
  }

  @Override
  protected Cache<Object, Object> createCache(String name) {
    ManagerLease current = lease;
    Configuration<Object, Object> template = current == null ? null : current.templateOf(name);
    return template == null
        ? super.createCache(name)
        : getCacheManager().createCache(name, template);
  }

  @Override
  protected DomainDataStorageAccess createDomainDataStorageAccess(
      DomainDataRegionConfig region, DomainDataRegionBuildingContext context) {
    return fingerprinted(
        super.createDomainDataStorageAccess(region, context),
        context.getSessionFactory(),
        fingerprints -> fingerprints.ofRegion(region),
        new ReadWriteKeys(region));
  }

  @Override
  protected StorageAccess createQueryResultsRegionStorageAccess(
      String name, SessionFactoryImplementor factory) {
    return fingerprinted(
        super.createQueryResultsRegionStorageAccess(name, factory),
        factory,
        MappingFingerprints::ofQueries,
        key -> false);
  }

  /** A table's timestamp means the same under every mapping, and must reach them all. */
  @Override
  protected StorageAccess createTimestampsRegionStorageAccess(
      String name, SessionFactoryImplementor factory) {
    Cache<Object, Object> cache = cacheOf(super.createTimestampsRegionStorageAccess(name, factory));
    Runnable release = releaseOf(cache);
    GuardedRegion<?, ?> region = GuardedRegion.behind(cache);
    if (region != null) {
      return new TableTimestamps(cache, region, this::nextTimestamp, release);
    }
    return new JCacheAccessImpl(cache) {
      @Override
      public void release() {
        release.run();
      }
    };
  }

  private DomainDataStorageAccess fingerprinted(
      StorageAccess plain,
      SessionFactoryImplementor factory,
      Function<MappingFingerprints, String> fingerprint,
      Predicate<Object> isReadWrite) {
    Cache<Object, Object> cache = cacheOf(plain);
    GuardedRegion<Object, Object> region = GuardedRegion.behind(cache);
    if (region == null) {
      return (DomainDataStorageAccess) plain;
    }
    mappings.watch(factory);
    return new FingerprintedStorage(
        cache,
        region,
        () -> fingerprint.apply(mappings.of(factory)),
        isReadWrite,
        releaseOf(cache));
  }

  private Runnable releaseOf(Cache<Object, Object> cache) {
    ManagerLease current = lease;
    return current == null ? cache::close : current.use(cache);
  }

  private static Cache<Object, Object> cacheOf(StorageAccess plain) {
    @SuppressWarnings("unchecked") // Hibernate 6 returns a raw type.
    Cache<Object, Object> cache = ((JCacheAccessImpl) plain).getUnderlyingCache();
    return cache;
  }
}
