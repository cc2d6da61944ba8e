package dev.latchkey.internal.cache;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.latchkey.internal.concurrent.TaskQueue;
import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.store.StoredEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import javax.cache.event.CacheEntryListenerException;
import org.jspecify.annotations.Nullable;

/**
 * Has the cache's loader refresh the entries that readers have found due. A reader only queues the
 * key. A worker takes all that have gathered, claims them, and loads them in one call, so that the
 * busier the loader is, the larger its batches.
 */
final class BackgroundReloads<K, V> {
  private static final int MOST_WORKERS = 16;
  private static final int LARGEST_BATCH = 128;

  /** A key that finds no room is still due at its next read. */
  private static final int MOST_WAITING = 10_000;

  /** After so many in a row, it is the database that fails, and not some keys. */
  private static final int MOST_FAILURES_IN_A_ROW = 3;

  /** How often readers of due entries look for work that has got lost. */
  private static final long PATIENCE_NANOS = SECONDS.toNanos(1);

  private static final ThrottledLog LISTENER_FAILURES =
      new ThrottledLog(BackgroundReloads.class, WARNING);

  private record DueKey<K, V>(K key, long version, View<V> view) {}

  private final Queue<DueKey<K, V>> queue = new ConcurrentLinkedQueue<>();
  private final Set<K> waiting = ConcurrentHashMap.newKeySet();
  private final CacheRuntime<K, V> cache;
  private final ConfiguredLoader<K, V> loader;
  private final Executor executor;
  private final TaskQueue workers = new TaskQueue(this::start, MOST_WORKERS);
  private volatile long checkedNanoTime = System.nanoTime();

  BackgroundReloads(CacheRuntime<K, V> cache, ConfiguredLoader<K, V> loader) {
    this.cache = cache;
    this.loader = loader;
    this.executor = requireNonNullElse(cache.settings.getRefreshExecutor(), cache.threads);
  }

  /** Queues the entries that are not waiting already. */
  void request(Map<K, StoredEntry<V>> due, View<V> view) {
    if (!due.isEmpty() && System.nanoTime() - checkedNanoTime > PATIENCE_NANOS) {
      recoverLostWork();
    }
    boolean added = false;
    for (Map.Entry<K, StoredEntry<V>> entry : due.entrySet()) {
      if (!waiting.contains(entry.getKey()) && waiting.size() < MOST_WAITING) {
        K key = cache.store.reads().detachKey(entry.getKey());
        added |= waiting.add(key) && queue.add(new DueKey<>(key, entry.getValue().version(), view));
      }
    }
    if (added) {
      askForWorker();
    }
  }

  /**
   * An executor may drop a task without a word, and an error may leave a key waiting outside the
   * queue, or the queue without a task. A key that is queued twice is still claimed only once.
   */
  private void recoverLostWork() {
    checkedNanoTime = System.nanoTime();
    workers.revive();
    if (queue.isEmpty()) {
      waiting.clear();
    } else {
      askForWorker();
    }
  }

  private void askForWorker() {
    if (!workers.hasWaitingTasks()) {
      workers.execute(this::reloadBatch);
    }
  }

  private void start(Runnable worker) {
    try {
      executor.execute(worker);
    } catch (RejectedExecutionException e) {
      cache.refreshes.failed(e);
    }
  }

  private void reloadBatch() {
    List<DueKey<K, V>> batch = new ArrayList<>();
    for (DueKey<K, V> due; batch.size() < LARGEST_BATCH && (due = queue.poll()) != null; ) {
      batch.add(due);
    }
    if (!queue.isEmpty()) {
      askForWorker();
    }
    List<Reload<K, V>> reloads = new ArrayList<>();
    try {
      claimAll(batch, reloads);
      reloadAll(reloads);
    } catch (Error e) {
      reloads.forEach(reload -> reload.fail(e));
      throw e;
    }
  }

  private void claimAll(List<DueKey<K, V>> batch, List<Reload<K, V>> reloads) {
    try {
      for (DueKey<K, V> due : batch) {
        Reload<K, V> reload =
            cache.isClosed()
                ? null
                : cache.refreshes.claim(due.key(), due.version(), /* old= */ null, due.view());
        if (reload != null) {
          reloads.add(reload);
        }
      }
    } finally {
      batch.forEach(due -> waiting.remove(due.key()));
    }
  }

  /**
   * If a batch fails, its keys are tried singly, so that one bad key cannot keep the others old,
   * and a loader need not support {@code loadAll}. They are shuffled, lest bad ones always come
   * first.
   */
  private void reloadAll(List<Reload<K, V>> reloads) {
    Map<K, V> loaded = reloads.size() > 1 ? tryLoadAll(reloads) : null;
    if (loaded == null) {
      Collections.shuffle(reloads);
    }
    RuntimeException failure = null;
    int failuresInARow = 0;
    for (Reload<K, V> reload : reloads) {
      if (loaded == null && failuresInARow == MOST_FAILURES_IN_A_ROW) {
        reload.fail(requireNonNull(failure));
        continue;
      }
      try {
        V value = loaded != null ? loaded.get(reload.key) : load(reload.key);
        commit(reload, value);
        failuresInARow = 0;
      } catch (RuntimeException e) {
        reload.fail(e);
        failure = e;
        failuresInARow++;
      }
    }
  }

  private @Nullable V load(K key) {
    cache.ensureOpen(); // Closing the cache closes its loader.
    return loader.load(key);
  }

  private @Nullable Map<K, V> tryLoadAll(List<Reload<K, V>> reloads) {
    try {
      return loader.loadAll(Reload.keysOf(reloads));
    } catch (RuntimeException triedSingly) {
      return null;
    }
  }

  private void commit(Reload<K, V> reload, @Nullable V value) {
    try {
      reload.commit(reload.writing(value), reload.watch);
    } catch (CacheEntryListenerException e) {
      LISTENER_FAILURES.log(cache.errors.aboutCache("a listener failed on a refresh."), e);
    }
  }
}
