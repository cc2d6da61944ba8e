package dev.latchkey.internal.hibernate;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.store.StoreUnavailableException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import javax.cache.Cache;
import javax.cache.CacheException;
import org.hibernate.cache.jcache.internal.JCacheAccessImpl;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The region that says when each table last changed, which outdates the query results from before.
 *
 * <p>Here a miss means "never changed", so an outage cannot be answered with one, nor a missed put
 * made up for by dropping the entry. A timestamp that is too late is harmless, though. So in doubt
 * a table is changing right now, and a missed timestamp is put as soon as the store is back.
 */
final class TableTimestamps extends JCacheAccessImpl {
  private static final Long CHANGING = Long.MAX_VALUE;
  private static final long RETRY_NANOS = MILLISECONDS.toNanos(50);

  /** By table, the last timestamp that the store has missed. */
  private final Map<Object, Long> missed = new ConcurrentHashMap<>();

  private final GuardedRegion<?, ?> region;
  private final LongSupplier clock;
  private final Runnable release;

  @GuardedBy("this")
  private boolean retrying;

  TableTimestamps(
      Cache<Object, Object> cache,
      GuardedRegion<?, ?> region,
      LongSupplier clock,
      Runnable release) {
    super(cache);
    this.region = region;
    this.clock = clock;
    this.release = release;
  }

  @Override
  public @Nullable Object getFromCache(Object table, SharedSessionContractImplementor session) {
    try {
      return missed.containsKey(table) ? CHANGING : super.getFromCache(table, session);
    } catch (StoreUnavailableException e) {
      region.logOutage(e);
      return CHANGING;
    }
  }

  @Override
  public void putIntoCache(
      Object table, Object timestamp, SharedSessionContractImplementor session) {
    // While a table's retry is due, it alone writes, so that it cannot cover a later timestamp.
    if (missed.replace(table, (Long) timestamp) == null) {
      try {
        super.putIntoCache(table, timestamp, session);
      } catch (CacheException e) {
        missed.put(table, (Long) timestamp); // Also after a refused login, which a new token mends.
        retryLater();
        if (!(e instanceof StoreUnavailableException outage)) {
          throw e;
        }
        region.logOutage(outage);
      }
    }
  }

  @Override
  public void release() {
    putMissed();
    release.run();
  }

  private synchronized void retryLater() {
    if (!retrying && !missed.isEmpty() && !region.isClosed()) {
      region.later(this::retry, RETRY_NANOS);
      retrying = true;
    }
  }

  private void retry() {
    try {
      putMissed();
    } finally {
      synchronized (this) {
        retrying = false;
        retryLater();
      }
    }
  }

  /** Others may have cached results from the old rows until now, and put later timestamps. */
  private void putMissed() {
    missed.forEach(
        (table, timestamp) -> {
          try {
            super.putIntoCache(table, Math.max(timestamp, clock.getAsLong()), /* session= */ null);
            missed.remove(table, timestamp);
          } catch (CacheException | IllegalStateException e) {
            region.logOutage(e);
          }
        });
  }
}
