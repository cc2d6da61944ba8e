package dev.latchkey.internal.event;

import dev.latchkey.internal.concurrent.TaskQueue;
import dev.latchkey.locking.Change;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.WaitBudget;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryEventFilter;
import javax.cache.event.CacheEntryListener;
import org.jspecify.annotations.Nullable;

/** One listener, with its filter and the queue that it uses if it is asynchronous. */
final class RegisteredListener<K, V> {
  final CacheEntryListenerConfiguration<K, V> configuration;

  private final EventDispatcher<K, V> dispatcher;
  private final CacheEntryListener<? super K, ? super V> listener;
  private final @Nullable CacheEntryEventFilter<? super K, ? super V> filter;
  private final TaskQueue queue;
  private final EventBacklog.Share queued;
  private volatile boolean retired;

  RegisteredListener(
      CacheEntryListenerConfiguration<K, V> configuration,
      EventDispatcher<K, V> dispatcher,
      Executor threads) {
    var filterFactory = configuration.getCacheEntryEventFilterFactory();
    this.configuration = configuration;
    this.dispatcher = dispatcher;
    this.filter = filterFactory == null ? null : filterFactory.create();
    this.listener = configuration.getCacheEntryListenerFactory().create();
    this.queue = new TaskQueue(threads, /* mostWorkers= */ 1);
    this.queued = dispatcher.backlog.openShare();
  }

  boolean wants(Change.Type type) {
    return !retired && ChangeEvent.interests(listener, type);
  }

  void hear(ChangeEvent<K, V> event) {
    if (filter == null || filter.evaluate(event)) {
      event.deliverTo(listener);
    }
  }

  /** Counts the change only once it is queued, so that a full heap cannot leave it counted. */
  void enqueue(StoredChange<K, V> change) {
    queue.add(
        () -> {
          try {
            dispatcher.deliverUnattended(scope -> dispatcher.call(this, change));
          } finally {
            queued.remove(change);
          }
        });
    queued.add(change);
    dispatcher.noteQueued();
  }

  void resume() {
    queue.resume();
  }

  /** Waits for the listener to hear what is queued now, and returns whether it did in time. */
  boolean awaitQueued(WaitBudget wait) {
    if (configuration.isSynchronous() || queue.isIdle()) {
      return true;
    }
    CountDownLatch reached = new CountDownLatch(1);
    queue.execute(reached::countDown);
    while (reached.getCount() > 0) {
      if (!wait.await(reached, Long.MAX_VALUE)) {
        return false;
      }
    }
    return true;
  }

  /** Stops all further calls, and returns the user's objects, for closing. */
  List<Object> retire() {
    retired = true;
    queue.clear();
    queued.close();
    return filter == null ? List.of(listener) : List.of(listener, filter);
  }
}
