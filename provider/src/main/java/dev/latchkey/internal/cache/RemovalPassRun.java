package dev.latchkey.internal.cache;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.event.DispatchScope;
import dev.latchkey.internal.management.CacheStatistics;
import dev.latchkey.store.RemovalPass;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Takes a {@link RemovalPass} to its end. The store deletes what it can, and leaves the keys that
 * need the writer, a wait or a refusal. A failure of the store ends the pass. One of a listener, a
 * writer or a lock is thrown at its end.
 */
final class RemovalPassRun<K, V> {
  private static final int KEYS_PER_WRITER_CALL = 1000;

  private final FailureCollector failures = new FailureCollector();
  private final Set<K> left = new LinkedHashSet<>();
  private final CacheRuntime<K, V> cache;
  private final RemovalPass<K, V> pass;
  private final ToIntFunction<List<K>> deleteLeft;
  private long removed;

  /**
   * Prepares the run.
   *
   * @param deleteLeft deletes some of the keys that the store left, and returns how many
   */
  RemovalPassRun(
      CacheRuntime<K, V> cache, RemovalPass<K, V> pass, ToIntFunction<List<K>> deleteLeft) {
    this.cache = cache;
    this.pass = pass;
    this.deleteLeft = deleteLeft;
  }

  /** Returns how many entries were removed. */
  long complete() {
    failures.attempt(
        () -> {
          for (var batch = step(); batch != null; batch = step()) {
            for (K key : batch.left()) {
              left.add(cache.store.reads().detachKey(key));
              if (left.size() == KEYS_PER_WRITER_CALL) {
                deleteLeft();
              }
            }
          }
        });
    deleteLeft();
    failures.throwFirst();
    return removed;
  }

  private RemovalPass.@Nullable Batch<K> step() {
    long start = cache.statistics.start(CacheStatistics.REMOVE);
    DispatchScope<K, V> scope = cache.events.begin(/* holdsKeys= */ false, /* endsLock= */ false);
    try {
      RemovalPass.Batch<K> batch = pass.next(scope);
      if (batch != null) {
        removed += batch.removed();
        cache.statistics.changed(/* removed= */ true, batch.removed(), start);
        if (batch.remainingLease() != 0) {
          failures.add(
              cache.errors.locked("(one that cannot be decoded here)", batch.remainingLease()));
        }
      }
      return batch;
    } finally {
      failures.attempt(scope::close);
    }
  }

  private void deleteLeft() {
    if (!left.isEmpty()) {
      List<K> keys = List.copyOf(left);
      left.clear();
      failures.attempt(() -> removed += pass.deleteLeft(() -> deleteLeft.applyAsInt(keys)));
    }
  }
}
