package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.internal.methodlock.LocalLocks;
import dev.latchkey.locking.LockingCache;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import org.springframework.integration.support.locks.DistributedLock;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.util.ClassUtils;

/**
 * Spring Integration's locks on those of a cache. Each belongs to a thread, is re-entrant, and is
 * kept alive until it is unlocked. On Spring Integration 7 it is a {@code DistributedLock}.
 *
 * <p>Taking a lock again, or unlocking it, throws {@link dev.latchkey.locking.LockLostException} if
 * it has been lost.
 */
@SuppressWarnings("rawtypes") // The interface has a type parameter only since version 7.
public final class LatchkeyLockRegistry implements LockRegistry {
  private static final Duration DEFAULT_LEASE = Duration.ofSeconds(30);
  private static final boolean VERSION_7 =
      ClassUtils.isPresent(
          "org.springframework.integration.support.locks.DistributedLock",
          LockRegistry.class.getClassLoader());

  private final ThreadLock.Family family;

  /** Keeps the locks in that cache, with a lease of 30 seconds. */
  public LatchkeyLockRegistry(LockingCache<String, ?> cache) {
    this(cache, DEFAULT_LEASE);
  }

  /**
   * Keeps the locks in that cache, which stays its caller's to close.
   *
   * @param lease how long a lock outlasts a holder that has died
   */
  public LatchkeyLockRegistry(LockingCache<String, ?> cache, Duration lease) {
    if (lease.compareTo(Duration.ZERO) <= 0) {
      throw new IllegalArgumentException("A lease must be positive, but is " + lease + ".");
    }
    family = new ThreadLock.Family(cache, lease, new ConcurrentHashMap<>());
    LocalLocks.warnOnce(cache, "Spring Integration");
  }

  /**
   * Returns the lock for a string, or for the text of a UUID or number. It costs nothing until it
   * is taken.
   */
  @Override
  public Lock obtain(Object lockKey) {
    if (!(lockKey instanceof CharSequence
        || lockKey instanceof UUID
        || lockKey instanceof Number)) {
      throw new IllegalArgumentException(
          "A lock's key must be a String, UUID or number, which is the same in every JVM, but is "
              + ClassUtils.getDescriptiveType(lockKey)
              + ".");
    }
    String key = lockKey.toString();
    return VERSION_7 ? Distributed.of(family, key) : new ThreadLock(family, key);
  }

  /** A lock that is taken with a time to live has that lease, and is not kept alive. */
  private static final class Distributed extends ThreadLock implements DistributedLock {
    private Distributed(Family family, String key) {
      super(family, key);
    }

    /** Hides the class from the verifier, which on version 6 could not load it. */
    static Lock of(Family family, String key) {
      return new Distributed(family, key);
    }

    @Override
    public void lock(Duration ttl) {
      takeUninterruptibly(requireNonNull(ttl, "ttl"));
    }

    @Override
    public boolean tryLock(Duration waitTime, Duration ttl) throws InterruptedException {
      return takeInterruptibly(NANOSECONDS.convert(waitTime), requireNonNull(ttl, "ttl"));
    }
  }
}
