package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.store.Intent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.cache.processor.EntryProcessor;
import javax.cache.processor.EntryProcessorException;
import javax.cache.processor.EntryProcessorResult;
import org.jspecify.annotations.Nullable;

/**
 * Runs entry processors: hold the key, let the processor edit a {@link ProcessorEntry}, apply its
 * effect.
 */
final class EntryProcessors<K, V> {
  private final CacheRuntime<K, V> cache;

  EntryProcessors(CacheRuntime<K, V> cache) {
    this.cache = cache;
  }

  <T> @Nullable T invoke(K key, EntryProcessor<K, V, T> processor, Object[] args, View<V> view) {
    long start = cache.statistics.start(CacheStatistics.GET);
    try (var scope = cache.events.begin(/* holdsKeys= */ true, /* endsLock= */ false);
        var hold = cache.holds.one(key, Intent.PROCESS, /* token= */ 0, /* withValue= */ true)) {
      cache.statistics.lookedUp(hold.found(), start);
      ProcessorEntry<K, V> edited = new ProcessorEntry<>(key, hold, cache, view);
      T result = process(processor, edited, args);
      switch (edited.effect()) {
        case NONE -> {}
        case READ -> cache.reads.accessed(key, requireNonNull(hold.entry()));
        case LOADED -> cache.loads.commit(edited.loaded(), hold, scope);
        case SET, REMOVED -> cache.writes.applyProcessed(key, edited.getValue(), view, hold, scope);
      }
      return result;
    }
  }

  <T> Map<K, EntryProcessorResult<T>> invokeAll(
      List<K> keys, EntryProcessor<K, V, T> processor, Object[] args, View<V> view) {
    Map<K, EntryProcessorResult<T>> results = new HashMap<>();
    for (K key : keys) {
      try {
        T result = invoke(key, processor, args, view);
        if (result != null) {
          results.put(key, () -> result);
        }
      } catch (RuntimeException e) {
        EntryProcessorException failure = wrap(key, e);
        results.put(
            key,
            () -> {
              throw failure;
            });
      }
    }
    return results;
  }

  private <T> @Nullable T process(
      EntryProcessor<K, V, T> processor, ProcessorEntry<K, V> edited, Object[] args) {
    try {
      return processor.process(edited, args);
    } catch (Exception e) {
      throw wrap(edited.getKey(), e);
    }
  }

  /**
   * Never wraps twice, since callers take the cause of this exception to be the processor's own.
   */
  private EntryProcessorException wrap(K key, Exception cause) {
    return cause instanceof EntryProcessorException e
        ? e
        : new EntryProcessorException(cache.errors.about(key) + " could not be processed.", cause);
  }
}
