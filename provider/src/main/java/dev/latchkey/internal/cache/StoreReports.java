package dev.latchkey.internal.cache;

import static java.lang.System.Logger.Level.WARNING;

import dev.latchkey.internal.concurrent.StackRoom;
import dev.latchkey.internal.event.EventDispatcher;
import dev.latchkey.internal.management.CacheManagement;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.StoreObserver;
import dev.latchkey.store.StoredChange;

/** Passes on what the store reports, to the listeners and the counters. */
record StoreReports<K, V>(
    CacheErrors errors, EventDispatcher<K, V> events, CacheManagement management)
    implements StoreObserver<K, V> {
  private static final System.Logger LOG = System.getLogger(StoreReports.class.getName());

  @Override
  public void changed(StoredChange<K, V> change) {
    events.background().changed(change);
  }

  @Override
  public void queue(StoredChange<K, V> change) {
    events.background().queue(change);
  }

  @Override
  public void deliverQueued() {
    events.deliverQueued();
  }

  @Override
  public boolean isCongested() {
    return events.isCongested();
  }

  @Override
  public void missedChanges(String reason) {
    management.metrics().listenerGap();
    StackRoom.require(); // The gap may be an overflow on this very thread.
    LOG.log(WARNING, errors.aboutCache("listeners missed changes because " + reason + "."));
  }

  @Override
  public void evicted() {
    management.statistics().evicted();
    management.metrics().evicted();
  }

  @Override
  public void lockLapsed() {
    management.metrics().lockLapsed();
  }

  @Override
  public void lockEnded(long held) {
    management.metrics().lockEnded(held);
  }

  @Override
  public void lockAwaited(long waited) {
    management.metrics().lockAwaited(waited);
  }

  @Override
  public void nearHit() {
    management.metrics().nearHit();
  }

  @Override
  public void nearMiss() {
    management.metrics().nearMiss();
  }

  @Override
  public void waitedForNearCaches(long nanos) {
    management.metrics().waitedForNearCaches(nanos);
  }
}
