package dev.latchkey.internal.event;

import dev.latchkey.locking.Change;
import dev.latchkey.store.WaitBudget;
import java.util.List;
import java.util.concurrent.Executor;
import javax.cache.configuration.CacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryEventFilter;
import javax.cache.event.CacheEntryListener;
import org.jspecify.annotations.Nullable;

/** One listener, with its filter and, if it is asynchronous, its queue. */
final class RegisteredListener<K, V> {
  final CacheEntryListenerConfiguration<K, V> configuration;
  final @Nullable ListenerQueue<K, V> queue;

  private final CacheEntryListener<? super K, ? super V> listener;
  private final @Nullable CacheEntryEventFilter<? super K, ? super V> filter;
  private volatile boolean retired;

  RegisteredListener(
      CacheEntryListenerConfiguration<K, V> configuration,
      EventDispatcher<K, V> dispatcher,
      Executor threads) {
    var filterFactory = configuration.getCacheEntryEventFilterFactory();
    this.configuration = configuration;
    this.filter = filterFactory == null ? null : filterFactory.create();
    this.listener = configuration.getCacheEntryListenerFactory().create();
    this.queue =
        configuration.isSynchronous()
            ? null
            : new ListenerQueue<>(
                dispatcher.backlog,
                threads,
                change -> dispatcher.deliverUnattended(scope -> dispatcher.call(this, change)));
  }

  /** Listeners do not hear evictions. */
  boolean wants(Change.Type type) {
    return type != Change.Type.EVICTED && ChangeEvent.interests(listener, type);
  }

  boolean isRetired() {
    return retired;
  }

  void hear(ChangeEvent<K, V> event) {
    if (filter == null || filter.evaluate(event)) {
      event.deliverTo(listener);
    }
  }

  /** Waits for the listener to hear what is queued now, and returns whether it did in time. */
  boolean awaitQueued(WaitBudget wait) {
    return queue == null || queue.awaitHeard(wait);
  }

  /** Stops all further calls, and returns the user's objects, for closing. */
  List<Object> retire() {
    retired = true;
    if (queue != null) {
      queue.close();
    }
    return filter == null ? List.of(listener) : List.of(listener, filter);
  }
}
