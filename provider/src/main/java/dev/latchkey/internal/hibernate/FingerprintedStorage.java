package dev.latchkey.internal.hibernate;

import dev.latchkey.store.StoreUnavailableException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import javax.cache.Cache;
import org.hibernate.cache.jcache.internal.JCacheAccessImpl;
import org.hibernate.cache.spi.access.SoftLock;
import org.hibernate.cache.spi.support.AbstractReadWriteAccess.Lockable;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * One session factory's view of a region, in which what another mapping cached is a miss.
 *
 * <p>Hibernate caches a row as a bare array, so under another mapping its values would land in the
 * wrong fields. The fingerprint goes with the value and not the key, because two releases that run
 * side by side must find each other's entries in order to invalidate them. For the same reason soft
 * locks have no fingerprint.
 *
 * <p>While a shared store is away every key is a miss too, and no write fails. The store drops the
 * entries whose writes it has missed, so that holds only for a region that is evictable.
 */
final class FingerprintedStorage extends JCacheAccessImpl {
  /** A mapping, and whether rows without a fingerprint are known to be of it. */
  private record OwnMapping(String fingerprint, boolean ownsBareRows) {}

  private final GuardedRegion<Object, Object> region;
  private final boolean evictable;
  private final Supplier<String> fingerprint;
  private final Predicate<Object> isReadWrite;
  private final Runnable release;
  private volatile @Nullable OwnMapping mapping;

  /**
   * Creates the view.
   *
   * @param fingerprint not called before the first use, since Hibernate 6 makes its regions before
   *     it shows its mapping
   * @param isReadWrite whether Hibernate expects a {@link Lockable} under a key
   */
  FingerprintedStorage(
      Cache<Object, Object> cache,
      GuardedRegion<Object, Object> region,
      Supplier<String> fingerprint,
      Predicate<Object> isReadWrite,
      Runnable release) {
    super(cache);
    this.fingerprint = fingerprint;
    this.region = region;
    this.evictable = region.isEvictable();
    this.isReadWrite = isReadWrite;
    this.release = release;
  }

  @Override
  public @Nullable Object getFromCache(
      Object key, @Nullable SharedSessionContractImplementor session) {
    Object value;
    try {
      value = super.getFromCache(key, session);
    } catch (StoreUnavailableException e) {
      tolerate(e);
      value = region.softLockOn(key);
    }
    if (value == null) {
      return null;
    }
    Object entry = FingerprintedRow.entryOf(value);
    if (entry instanceof SoftLock && entry instanceof Lockable lock) {
      return isReadWrite.test(key) ? ReleasedSoftLock.orHeld(lock) : null;
    }
    OwnMapping own = ownMapping();
    if (value instanceof FingerprintedRow row
        ? row.fingerprint().equals(own.fingerprint())
        : own.ownsBareRows()) {
      return entry;
    }
    return entry instanceof Lockable row && isReadWrite.test(key) ? new ForeignRow(row) : null;
  }

  @Override
  public void putIntoCache(Object key, Object entry, SharedSessionContractImplementor session) {
    OwnMapping own = ownMapping();
    boolean bare = own.ownsBareRows() || entry instanceof SoftLock;
    Object value = bare ? entry : new FingerprintedRow(own.fingerprint(), entry);
    write(() -> region.put(key, value, DatedTransaction.watchOf(session)));
  }

  @Override
  public void removeFromCache(Object key, SharedSessionContractImplementor session) {
    evictData(key);
  }

  @Override
  public void evictData(Object key) {
    write(() -> super.evictData(key));
  }

  @Override
  public void clearCache(SharedSessionContractImplementor session) {
    evictData();
  }

  @Override
  public void evictData() {
    write(super::evictData);
  }

  /** With minimal puts, Hibernate would never replace a foreign row that counted as present. */
  @Override
  public boolean contains(Object key) {
    try {
      if (!super.contains(key)) {
        return false;
      }
    } catch (StoreUnavailableException e) {
      tolerate(e);
      return false;
    }
    Object entry = getFromCache(key, /* session= */ null);
    return entry != null && !(entry instanceof ForeignRow);
  }

  @Override
  public void release() {
    release.run();
  }

  private void write(Runnable change) {
    try {
      change.run();
    } catch (StoreUnavailableException e) {
      tolerate(e);
    }
  }

  private void tolerate(StoreUnavailableException failure) {
    if (!evictable) {
      throw failure;
    }
    region.logOutage(failure);
  }

  /** Threads that race here work out the same answer. */
  private OwnMapping ownMapping() {
    OwnMapping own = mapping;
    if (own == null) {
      String digest = fingerprint.get();
      own = new OwnMapping(digest, region.claimBareRows(digest));
      mapping = own;
    }
    return own;
  }
}
