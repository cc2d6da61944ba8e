package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;

/**
 * The caches of one {@link AnnotatedCall}. Spring resolves its caches anew for each call and
 * operation, so each gets an {@link AnnotatedCache} of its own. The call is found through the
 * thread only while Spring resolves them, so a put may come later and on any thread.
 */
final class CallCaches {
  private static final ThreadLocal<@Nullable CallCaches> RESOLVING = new ThreadLocal<>();

  private final AnnotatedCall call;
  private final TagScan tags;
  private @Nullable AnnotatedCache lastView;
  private @Nullable TagEviction tagEviction;

  CallCaches(AnnotatedCall call, TagScan tags) {
    this.call = call;
    this.tags = tags;
  }

  /** Makes these the thread's caches, and returns those to pass to {@link AnnotatedCall#leave}. */
  @Nullable CallCaches enter() {
    CallCaches outer = RESOLVING.get();
    RESOLVING.set(this);
    return outer;
  }

  static void restore(@Nullable CallCaches outer) {
    RESOLVING.set(outer);
  }

  boolean isEntered() {
    return equals(RESOLVING.get());
  }

  /** Returns whether the call has none of Latchkey's caches, so far. */
  boolean isEmpty() {
    return lastView == null && tagEviction == null;
  }

  boolean onlyLoads() {
    for (AnnotatedCache view = lastView; view != null; view = view.previousOfCall) {
      if (!view.loads) {
        return false;
      }
    }
    return tagEviction == null;
  }

  void repeatEarlyEvictions() {
    for (AnnotatedCache view = lastView; view != null; view = view.previousOfCall) {
      view.changes.repeatEarlyEviction();
    }
    if (tagEviction != null) {
      tagEviction.repeatEarlyEviction();
    }
  }

  /** Returns whether this call has itself stored a value under that key. */
  boolean hasStored(SpringCache cache, Object key) {
    for (AnnotatedCache view = lastView; view != null; view = view.previousOfCall) {
      if (view.changes.hasStored(cache, key)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns the caches of one operation, with Latchkey's as the thread's call sees them.
   *
   * @param loads whether the operation's put only fills a miss
   */
  static Collection<? extends Cache> viewsOf(
      Collection<? extends Cache> resolved,
      CacheOperationInvocationContext<?> context,
      boolean loads) {
    CallCaches caches = RESOLVING.get();
    if (caches == null) {
      return resolved;
    } else if (resolved.size() == 1) {
      return List.of(caches.viewOf(resolved.iterator().next(), context, loads));
    }
    List<Cache> views = new ArrayList<>(resolved.size());
    Cache previous = null;
    for (Cache cache : resolved) {
      Cache view = caches.viewOf(cache, context, loads);
      if (previous instanceof AnnotatedCache own) {
        own.nextOfOperation = view;
      }
      views.add(view);
      previous = view;
    }
    return views;
  }

  /** Returns what the thread's call has in place of a cache for its {@link CacheEvictTags}. */
  static Cache evictingTags(CacheOperationInvocationContext<CacheOperation> context) {
    CallCaches caches = requireNonNull(RESOLVING.get());
    caches.call.joinTransaction(/* loads= */ false);
    caches.tagEviction = new TagEviction(caches.call, context, caches.tags);
    return caches.tagEviction;
  }

  /** Returns Spring's result, with whatever is still to be added to it. */
  @Nullable Object following(@Nullable Object result) {
    return tagEviction == null ? result : tagEviction.following(result);
  }

  private Cache viewOf(Cache cache, CacheOperationInvocationContext<?> context, boolean loads) {
    SpringCache own = SpringCache.behind(cache);
    if (own == null) {
      return cache;
    }
    own.methods.declare(context.getMethod(), context.getTarget().getClass());
    call.joinTransaction(loads);
    TagExpressions given =
        context.getOperation() instanceof CacheEvictOperation ? null : tags.givenBy(context);
    lastView =
        new AnnotatedCache(
            given == null ? own : own.tagging(given, context), call, loads, lastView);
    return lastView;
  }
}
