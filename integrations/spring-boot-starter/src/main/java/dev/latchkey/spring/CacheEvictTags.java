package dev.latchkey.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Evicts the entries that have any of some tags once the method has succeeded, as {@link
 * LatchkeyCacheManager#evictByTag} does. In a transaction, others see that when it ends.
 *
 * <pre>{@code
 * @CacheEvictTags("'product:' + #product.id")
 * public void save(Product product) { ... }
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CacheEvictTags {
  /** SpEL expressions, as for {@link CacheTags#value}. */
  String[] value();

  /** Whether to evict before the method runs, and so also if it fails. */
  boolean beforeInvocation() default false;
}
