package dev.latchkey.spring;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.cache.NamespaceTags;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.annotation.AnnotationCacheOperationSource;
import org.springframework.cache.interceptor.CacheEvictOperation;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.cache.support.NoOpCache;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ObjectUtils;

/**
 * The {@link CacheEvictTags} of one {@link AnnotatedCall}. To Spring it is a {@code @CacheEvict} on
 * this cache, so it comes at the same moment, for futures and publishers too. The key that Spring
 * evicts only carries the method's result.
 */
final class TagEviction extends NoOpCache {
  private static final String NAME = "@CacheEvictTags";

  /** For a Flux, of which Spring's own late eviction would pass on only the first value. */
  private static final String AFTER_SEVERAL = NAME + " after the last value";

  private final AnnotatedCall call;
  private final CacheOperationInvocationContext<CacheOperation> context;
  private final TagScan scan;
  private List<String> evictedEarly = List.of();

  /** Spring's operations, with one more for a method that has the annotation. */
  static final class Operations extends AnnotationCacheOperationSource {
    private static final long serialVersionUID = 1;

    Operations() {
      super(/* publicMethodsOnly= */ false);
    }

    @Override
    protected @Nullable Collection<CacheOperation> findCacheOperations(Method method) {
      Collection<CacheOperation> springs = super.findCacheOperations(method);
      var annotation = AnnotatedElementUtils.findMergedAnnotation(method, CacheEvictTags.class);
      if (annotation == null) {
        return springs;
      }
      boolean afterSeveral = !annotation.beforeInvocation() && returnsSeveral(method);
      var operation = new CacheEvictOperation.Builder();
      operation.setName(afterSeveral ? AFTER_SEVERAL : NAME);
      operation.setKey("{#result}");
      operation.setBeforeInvocation(annotation.beforeInvocation() || afterSeveral);
      List<CacheOperation> all = new ArrayList<>(Objects.requireNonNullElse(springs, List.of()));
      all.add(operation.build());
      return all;
    }
  }

  TagEviction(
      AnnotatedCall call, CacheOperationInvocationContext<CacheOperation> context, TagScan scan) {
    super(NAME);
    this.call = call;
    this.context = context;
    this.scan = scan;
  }

  static boolean isOne(CacheOperation operation) {
    return operation.getName().startsWith(NAME);
  }

  static boolean returnsSeveral(Method method) {
    Class<?> type = method.getReturnType();
    return AnnotatedCall.isPublisher(type) && ReactorResults.hasSeveralValues(type);
  }

  @Override
  public void evict(Object key) {
    evictAfter(ObjectUtils.unwrapOptional(((List<?>) key).get(0)));
  }

  /** Spring calls this for an eviction before the method, and ignores the answer. */
  @Override
  public boolean evictIfPresent(Object key) {
    if (!comesAfterSeveral()) {
      evictedEarly = tags(/* result= */ null);
      evict(evictedEarly, /* atOnce= */ true, call::transaction);
    }
    return false;
  }

  /** Returns Spring's result, made to evict at its end if Spring cannot do that. */
  @Nullable Object following(@Nullable Object result) {
    return result != null && comesAfterSeveral()
        ? ReactorResults.andThen(result, () -> evictAfter(/* result= */ null))
        : result;
  }

  /** See {@link AnnotatedCall#leave}. */
  void repeatEarlyEviction() {
    evict(evictedEarly, /* atOnce= */ true, () -> null);
  }

  private boolean comesAfterSeveral() {
    return context.getOperation().getName().equals(AFTER_SEVERAL);
  }

  private void evictAfter(@Nullable Object result) {
    evict(tags(result), call.run.committedInside(), call::transaction);
  }

  private List<String> tags(@Nullable Object result) {
    NamespaceTags first = scan.namespaces.get().get(0);
    return scan.evictedBy(context).evaluate(context, result, e -> failed(first, List.of(), e));
  }

  /** A subscriber's transaction is known only when the change has its turn. */
  private void evict(
      List<String> tags, boolean atOnce, Supplier<@Nullable CacheTransaction> transaction) {
    if (tags.isEmpty()) {
      return;
    }
    for (NamespaceTags namespace : scan.namespaces.get()) {
      call.change(
          namespace::withoutBlocking,
          () -> {
            try {
              namespace.evict(tags, atOnce, transaction.get());
            } catch (RuntimeException e) {
              failed(namespace, tags, e);
            }
          });
    }
  }

  private void failed(NamespaceTags namespace, List<String> tags, RuntimeException failure) {
    call.failures.decide(
        () -> namespace.tolerate(failure), own -> own.handleCacheEvictError(failure, this, tags));
  }
}
