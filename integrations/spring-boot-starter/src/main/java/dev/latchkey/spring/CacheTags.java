package dev.latchkey.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Tags what a method caches with {@code @Cacheable}, {@code @CachePut} or {@code @CacheResult}, so
 * that {@link CacheEvictTags} can evict it without knowing its cache or key.
 *
 * <pre>{@code
 * @Cacheable("products")
 * @CacheTags({"'product:' + #id", "'brand:' + #result.brand"})
 * public Product find(long id) { ... }
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface CacheTags {
  /**
   * SpEL expressions over the arguments and {@code #result}, which is the value that is cached.
   * Each gives a tag, a collection or array of tags, or null for none. One that uses {@code
   * #result} gives none if that is null.
   */
  String[] value();
}
