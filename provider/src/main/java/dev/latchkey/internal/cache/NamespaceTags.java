package dev.latchkey.internal.cache;

import static java.lang.System.Logger.Level.ERROR;

import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.internal.concurrent.ManagerThreads;
import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.store.Backend;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.cache.CacheManager;
import org.jspecify.annotations.Nullable;

/**
 * Evicts by tag from every cache that a manager can reach: those that it has open, and on a shared
 * store those that only others have. It follows the rules of a {@link MethodCache}.
 *
 * <p>No cache's writer is called. That of a cache which is not open here could not be, and rows
 * must not be deleted or spared by the chance of which instance has opened what.
 */
public final class NamespaceTags implements AutoCloseable {

  final CacheManager manager;

  private final TagRules rules = new TagRules("An eviction by tag");
  private final ThrottledLog failures = new ThrottledLog(NamespaceTags.class, ERROR);
  private final Collection<LatchkeyCache<?, ?>> open;
  private final Backend backend;
  private final OffloadedCalls offloaded;
  private volatile boolean everEvicted;

  /**
   * Creates the manager's one instance.
   *
   * @param open a live view of its caches
   */
  public NamespaceTags(
      CacheManager manager,
      Collection<LatchkeyCache<?, ?>> open,
      Backend backend,
      ManagerThreads threads) {
    this.manager = manager;
    this.open = open;
    this.backend = backend;
    this.offloaded = new OffloadedCalls(threads, this::closedFailure);
  }

  /**
   * Takes in a cache that has just joined the open ones. It may have been opened for a transaction
   * that began before an eviction.
   */
  public void opened(LatchkeyCache<?, ?> cache) {
    if (everEvicted) {
      cache.runtime.store.tags().missedRemovals();
    }
  }

  /**
   * Evicts the entries that have any of the tags. It does all that it can before it throws.
   *
   * @param atOnce whether a transaction's eviction is made now as well as at its end
   */
  public void evict(
      Collection<String> tags, boolean atOnce, @Nullable CacheTransaction transaction) {
    if (manager.isClosed()) {
      throw closedFailure();
    }
    FailureCollector failed = new FailureCollector();
    for (String tag : tags) {
      failed.attempt(
          () -> {
            rules.check(tag);
            boolean deferred =
                transaction != null && transaction.defers() && transaction.evictTag(this, tag);
            if (atOnce || !deferred) {
              remove(tag);
            }
          });
    }
    failed.throwFirst();
  }

  /** Makes calls for an event loop, on another thread. */
  public <T> CompletableFuture<T> withoutBlocking(Supplier<T> calls) {
    return offloaded.offload(calls);
  }

  /** Does as {@link MethodCache#tolerate}, and counts in each cache on the manager's store. */
  public void tolerate(RuntimeException failure) {
    MethodCache.throwIfForCaller(failure);
    report(failure);
  }

  @Override
  public void close() {
    offloaded.close();
  }

  /** Makes a transaction's evictions. */
  void apply(Set<String> tags) {
    try {
      evict(tags, /* atOnce= */ true, /* transaction= */ null);
    } catch (RuntimeException e) {
      report(e);
    }
  }

  private void remove(String tag) {
    everEvicted = true;
    List<CacheRuntime<?, ?>> caches =
        open.stream().<CacheRuntime<?, ?>>map(cache -> cache.runtime).toList();
    Set<String> shared =
        caches.stream()
            .filter(cache -> cache.shared && !cache.isClosed())
            .map(cache -> cache.name)
            .collect(Collectors.toSet());
    FailureCollector failed = new FailureCollector();
    // If the store cannot say which have tags, each is tried, and so remembers what it has missed.
    Set<String> left = new HashSet<>(shared);
    failed.attempt(() -> left.retainAll(backend.removeByTag(tag, shared)));
    for (CacheRuntime<?, ?> cache : caches) {
      if (!cache.shared || left.contains(cache.name)) {
        failed.attempt(() -> remove(tag, cache));
      }
    }
    failed.throwFirst();
  }

  /** A cache that has just been closed here is one that only others have. */
  private void remove(String tag, CacheRuntime<?, ?> cache) {
    try {
      cache.ensureOpen().tags.remove(tag, /* throughWriter= */ false);
    } catch (IllegalStateException e) {
      if (!cache.isClosed()) {
        throw e;
      } else if (cache.shared) {
        remove(tag);
      }
    }
  }

  private IllegalStateException closedFailure() {
    return new IllegalStateException("The cache manager " + manager.getURI() + " is closed.");
  }

  private void report(RuntimeException failure) {
    open.stream()
        .filter(cache -> cache.runtime.shared == backend.isShared())
        .forEach(cache -> cache.runtime.management.metrics().annotationFailed());
    failures.log(
        "An annotated method went on although its eviction by tag failed. This is logged once a"
            + " minute. "
            + failure.getMessage(),
        failure);
  }
}
