package dev.latchkey.locking;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a method of a Spring or CDI bean under the lock on a key.
 *
 * <pre>
 * &#64;CacheLock(cacheName = "orders-in-work", maxWait = "5s")
 * public void ship(&#64;CacheKey long orderId, Address to) { ... }
 * </pre>
 *
 * <ul>
 *   <li>The lock is kept alive until the method returns, or until its future, {@code Mono}, {@code
 *       Flux} or {@code Uni} ends.
 *   <li>It is taken before the method's transaction begins, and released after that has ended.
 *       Inside a transaction that began earlier, it is held until that one ends.
 *   <li>A call from inside the method that asks for the same key shares the lock.
 *   <li>If the lock was lost meanwhile, the caller gets {@link LockLostException} in place of the
 *       result.
 * </ul>
 *
 * <p>The method gets its fencing token from {@code dev.latchkey.HeldLock.current()}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface CacheLock {

  /** What a call does when another still has the lock after {@link CacheLock#maxWait}. */
  enum IfLocked {
    /** Throws {@link EntryLockedException}. */
    THROW,

    /** Returns null, or an empty {@code Optional} or publisher, without running the method. */
    SKIP
  }

  /** Returns the name of the cache whose key is locked. It is created if need be. */
  String cacheName();

  /**
   * Returns the key: an expression in Spring, such as {@code #order.id}, and anywhere a constant in
   * single quotes.
   *
   * <p>By default the key is made of the parameters that have JCache's {@code CacheKey} annotation,
   * or else of all. A lone one is the key itself. For a method without any, it is the names of the
   * class and the method.
   */
  String key() default "";

  /**
   * Returns how long the lock outlasts a holder that has died, such as {@code 30s} or {@code PT2M}.
   * It does not limit the method.
   */
  String lease() default "30s";

  /** Returns how long to wait for another holder. */
  String maxWait() default "0s";

  /**
   * Returns how long after its grant the lock stays, even if the method ends sooner. A scheduled
   * job needs more than its instances' clocks differ by, or each would run it in turn. The caller
   * does not wait for this.
   */
  String holdAtLeast() default "0s";

  /** Returns what to do if the lock cannot be had. */
  IfLocked ifLocked() default IfLocked.THROW;
}
