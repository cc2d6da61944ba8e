package dev.latchkey.internal.event;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.concurrent.ManagerThreads;
import dev.latchkey.internal.concurrent.PeriodicTasks;
import dev.latchkey.locking.Change;
import dev.latchkey.store.CacheErrors;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.WaitBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.cache.CacheException;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/**
 * A cache's listeners, and the way of each change to them.
 *
 * <p>Only the store knows the order of a key's changes, and only while it excludes the key's other
 * writers, when no user code may run. So, as in Ehcache 3, events are queued during a change and
 * delivered after it. An asynchronous listener has a queue of its own. For the synchronous ones,
 * the change takes a place in its key's line in the {@link KeyOrderedDispatcher}, and the {@link
 * DeliveryScope} of the operation that made it delivers it on the writer's thread. What no
 * operation can deliver, such as an expiry, goes to the cache's own threads.
 *
 * <p>A writer may wait for two things here: its event's turn, and room in the {@link EventBacklog}.
 * Both depend on listeners, which may write any key of any cache. Three rules keep that from
 * deadlock:
 *
 * <ol>
 *   <li>Only a thread's outermost operation waits for a turn, and takes its turns in the order of
 *       their issue. The oldest undelivered event is so always ready.
 *   <li>A thread that holds a key, or is ending a lock, waits for room only after it has let go.
 *   <li>A listener does not wait for room that only its own return could make.
 * </ol>
 *
 * <p>A {@code StackOverflowError} or {@code OutOfMemoryError} may end an operation at any call, and
 * its {@code finally} may fail too or never run. So nothing here depends on one. Each step leaves a
 * state from which another thread can go on, and {@link #resumeDelivery} goes on from any. Waiting
 * writers call it, and so does the manager's watchdog while the cache has listeners.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class EventDispatcher<K, V> {
  private static final System.Logger LOG = System.getLogger(EventDispatcher.class.getName());
  private static final long DRAIN_NANOS = SECONDS.toNanos(2);

  /** How often a waiting writer makes sure that delivery has not stalled. */
  static final long RECHECK_NANOS = MILLISECONDS.toNanos(100);

  final EventBacklog backlog = new EventBacklog();
  final CacheErrors errors;

  private final List<RegisteredListener<K, V>> listeners = new CopyOnWriteArrayList<>();
  private final DispatchScope<K, V> unattended = new DispatchScope<>(this, /* counts= */ null);
  private final PeriodicTasks.Task inspection = this::inspect;
  private final long busyTimeout;
  private final ManagerThreads threads;
  private final Function<StoredChange<K, V>, ChangeEvent<K, V>> toEvent;
  private final KeyOrderedDispatcher<K, V> synchronous;
  private volatile Map<Change.Type, Audience<K, V>> audiences = Audience.byType(listeners);
  private volatile boolean hasListeners;
  private volatile boolean needsThread;

  /** Creates a dispatcher with no listeners. Each will get its own event from {@code toEvent}. */
  public EventDispatcher(
      CacheErrors errors,
      long busyTimeout,
      ManagerThreads threads,
      Function<StoredChange<K, V>, ChangeEvent<K, V>> toEvent) {
    this.errors = errors;
    this.busyTimeout = busyTimeout;
    this.threads = threads;
    this.toEvent = toEvent;
    this.synchronous = new KeyOrderedDispatcher<>(this, threads);
    Nesting.prepare();
  }

  /** Creates and adds the listener. */
  public synchronized void register(CacheEntryListenerConfiguration<K, V> configuration) {
    if (configurations().contains(configuration)) {
      throw new IllegalArgumentException(errors.aboutCache("that listener is already registered."));
    }
    threads.watchdog.add(inspection);
    listeners.add(new RegisteredListener<>(configuration, this, threads));
    audiences = Audience.byType(listeners);
    hasListeners = true;
  }

  /**
   * Removes these listeners, after a short wait for the events that they have yet to hear. One that
   * is stuck holds up nothing afterwards.
   *
   * @return their listeners and filters, for closing
   */
  public List<Object> deregister(List<CacheEntryListenerConfiguration<K, V>> configurations) {
    List<RegisteredListener<K, V>> leaving;
    synchronized (this) {
      leaving = listeners.stream().filter(l -> configurations.contains(l.configuration)).toList();
      listeners.removeAll(leaving);
      audiences = Audience.byType(listeners);
      hasListeners = !listeners.isEmpty();
    }
    Nesting.check();
    long drainNanos = DeliveryScope.enclosingBacklogs().contains(backlog) ? 0 : DRAIN_NANOS;
    WaitBudget wait = WaitBudget.uninterruptible(errors.cacheName(), drainNanos);
    List<Object> owned = new ArrayList<>();
    for (RegisteredListener<K, V> listener : leaving) {
      if (!(listener.awaitQueued(wait) && synchronous.awaitHeardBy(listener, wait))) {
        LOG.log(
            WARNING,
            errors.aboutCache("a listener was removed before it had heard all its events."));
      }
      owned.addAll(listener.retire());
      synchronous.takeEventsFrom(listener);
    }
    synchronized (this) {
      if (!hasListeners) {
        threads.watchdog.remove(inspection);
      }
    }
    return owned;
  }

  /** Returns the configurations of the registered listeners. */
  public List<CacheEntryListenerConfiguration<K, V>> configurations() {
    return listeners.stream().map(listener -> listener.configuration).toList();
  }

  /** Returns whether any listener is registered. */
  public boolean hasListeners() {
    return hasListeners;
  }

  /** Returns whether undelivered events have reached their limit. */
  public boolean isCongested() {
    return backlog.isFull();
  }

  /**
   * Begins an operation that may change the cache, once slow listeners have left room for it.
   *
   * @param holdsKeys whether the operation will hold keys while it runs user code
   * @param endsLock whether it is a write under a lock, which a listener may be waiting for
   * @return the sink for its changes, to be closed once it has let go of its keys
   */
  public DispatchScope<K, V> begin(boolean holdsKeys, boolean endsLock) {
    if (!hasListeners) {
      return holdsKeys ? DispatchScope.holding(this) : unattended;
    }
    if (backlog.isFull()) {
      awaitRoomBefore(endsLock);
    }
    return DeliveryScope.open(this, holdsKeys, endsLock);
  }

  /** Returns the sink for changes that no operation is waiting to deliver. */
  public ChangeSink<K, V> background() {
    return unattended;
  }

  /** Starts the threads for the changes that were only queued, if there are any. */
  public void deliverQueued() {
    if (needsThread) {
      needsThread = false;
      forEachQueue(ListenerQueue::resume);
      synchronous.background.resume();
    }
  }

  /** Notes that something was queued for which {@link #deliverQueued} must find a thread. */
  void noteQueued() {
    if (!needsThread) {
      needsThread = true;
    }
  }

  /** Queues a change for whoever wants it, without blocking or starting a thread. */
  void publish(StoredChange<K, V> change, @Nullable DeliveryScope<K, V> scope) {
    Audience<K, V> audience = requireNonNull(audiences.get(change.type()));
    for (int i = 0; i < audience.queues().size(); i++) {
      if (audience.queues().get(i).add(change)) {
        noteQueued();
      }
    }
    if (!audience.synchronous().isEmpty()) {
      // An expiry is no writer's doing, even if one came upon it.
      boolean expired = change.type() == Change.Type.EXPIRED;
      synchronous.join(change, audience.synchronous(), expired ? null : scope);
    }
  }

  /** Calls one listener, and turns whatever it throws into JCache's exception for that. */
  void call(RegisteredListener<K, V> listener, StoredChange<K, V> change) {
    try {
      if (!listener.isRetired()) {
        listener.hear(toEvent.apply(change));
      }
    } catch (CacheEntryListenerException e) {
      throw e;
    } catch (Throwable e) {
      throw new CacheEntryListenerException(
          errors.about(change.key()) + " was changed, but a listener failed.", e);
    }
  }

  /** Delivers on one of the cache's own threads, where no caller is there to hear of a failure. */
  void deliverUnattended(Consumer<DeliveryScope<?, ?>> delivery) {
    try (var scope = DeliveryScope.open(this, /* holdsKeys= */ false, /* endsLock= */ false)) {
      delivery.accept(scope);
    } catch (RuntimeException e) {
      LOG.log(WARNING, errors.aboutCache("a listener failed. It will still hear later events."), e);
    }
  }

  /** Starts the wait that follows a change. The change stands, so an interrupt does not end it. */
  WaitBudget waitAfterChange() {
    return WaitBudget.uninterruptible(errors.cacheName(), busyTimeout);
  }

  /** Waits for room in the backlog, and returns false if the time ran out first. */
  boolean awaitRoom(WaitBudget wait) {
    List<EventBacklog> enclosing = DeliveryScope.enclosingBacklogs();
    while (hasListeners && !backlog.awaitRoom(enclosing, wait, RECHECK_NANOS)) {
      if (wait.isSpent()) {
        return false;
      }
      resumeDelivery();
    }
    return true;
  }

  /** Starts again whatever has stopped for an error, or for want of a thread. */
  void resumeDelivery() {
    forEachQueue(ListenerQueue::revive);
    synchronous.resume();
  }

  private void awaitRoomBefore(boolean endsLock) {
    Nesting.check();
    if (!endsLock
        && !Nesting.holdsKeys()
        && !awaitRoom(WaitBudget.of(errors.cacheName(), busyTimeout))) {
      throw new CacheException(
          errors.aboutCache(
              "nothing was changed, because a listener is still behind after busy-timeout."));
    }
  }

  private void forEachQueue(Consumer<ListenerQueue<K, V>> action) {
    for (RegisteredListener<K, V> listener : listeners) {
      if (listener.queue != null) {
        action.accept(listener.queue);
      }
    }
  }

  private long inspect() {
    backlog.forgetWaits();
    forEachQueue(ListenerQueue::revive);
    synchronous.inspect();
    return ManagerThreads.WATCHDOG_NANOS;
  }
}
