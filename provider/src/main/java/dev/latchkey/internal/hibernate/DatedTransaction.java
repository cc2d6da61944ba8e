package dev.latchkey.internal.hibernate;

import dev.latchkey.store.Watch;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * When a session's transaction began, or the session itself if it has had none: in Hibernate's
 * time, and as a watch. Whatever the session reads from the database may date from then.
 */
final class DatedTransaction implements CacheTransactionSynchronization {
  private final RegionFactory regions;
  private long timestamp;
  private long nanoTime;

  DatedTransaction(RegionFactory regions) {
    this.regions = regions;
    transactionJoined();
  }

  static @Nullable Watch watchOf(@Nullable SharedSessionContractImplementor session) {
    return session != null
            && session.getCacheTransactionSynchronization() instanceof DatedTransaction dated
        ? Watch.since(dated.nanoTime)
        : null;
  }

  @Override
  public long getCachingTimestamp() {
    return timestamp;
  }

  @Override
  public void transactionJoined() {
    timestamp = regions.nextTimestamp();
    nanoTime = System.nanoTime();
  }

  @Override
  public void transactionCompleting() {}

  @Override
  public void transactionCompleted(boolean successful) {}
}
