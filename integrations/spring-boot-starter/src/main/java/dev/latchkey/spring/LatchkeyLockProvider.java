package dev.latchkey.spring;

import static java.lang.System.Logger.Level.WARNING;

import dev.latchkey.internal.cache.AsyncLocks;
import dev.latchkey.internal.methodlock.LocalLocks;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.store.StoreUnavailableException;
import java.time.Duration;
import java.util.Optional;
import net.javacrumbs.shedlock.core.AbstractSimpleLock;
import net.javacrumbs.shedlock.core.ClockProvider;
import net.javacrumbs.shedlock.core.ExtensibleLockProvider;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.SimpleLock;

/**
 * Runs ShedLock on the locks of a cache. A job's name is the key, and {@code lockAtMostFor} the
 * lease. After a job that ends early, the lease is cut to what is left of {@code lockAtLeastFor}.
 */
public final class LatchkeyLockProvider implements ExtensibleLockProvider {
  private static final System.Logger LOG = System.getLogger(LatchkeyLockProvider.class.getName());

  /** ShedLock allows a {@code lockAtMostFor} of zero, and a lease must be positive. */
  private static final Duration SHORTEST_LEASE = Duration.ofMillis(1);

  private final LockingCache<String, ?> cache;
  private final AsyncLocks<String, ?> locks;

  /** Keeps the locks in that cache, which stays its caller's to close. */
  public LatchkeyLockProvider(LockingCache<String, ?> cache) {
    this.cache = cache;
    this.locks = new AsyncLocks<>(cache);
    LocalLocks.warnOnce(cache, "ShedLock");
  }

  @Override
  public Optional<SimpleLock> lock(LockConfiguration job) {
    return Optional.ofNullable(cache.tryLock(job.getName(), leaseFor(job)))
        .map(entry -> new JobLock(job, entry.handle()));
  }

  private static Duration leaseFor(LockConfiguration job) {
    return job.getLockAtMostFor().isZero() ? SHORTEST_LEASE : job.getLockAtMostFor();
  }

  private final class JobLock extends AbstractSimpleLock {
    private final LockHandle handle;

    JobLock(LockConfiguration job, LockHandle handle) {
      super(job);
      this.handle = handle;
    }

    /** ShedLock unlocks in a {@code finally}, where an exception would hide the job's outcome. */
    @Override
    protected void doUnlock() {
      String name = lockConfiguration.getName();
      Duration rest =
          Duration.between(ClockProvider.now(), lockConfiguration.getLockAtLeastUntil());
      try {
        if (rest.compareTo(Duration.ZERO) > 0) {
          locks.unlockAfter(name, handle, rest);
        } else {
          cache.unlock(name, handle);
        }
      } catch (LockLostException e) {
        LOG.log(
            WARNING,
            "Job '"
                + name
                + "' lost its lock, so another instance may have run it meanwhile. Unless the lock was broken, raise lockAtMostFor.");
      } catch (StoreUnavailableException e) {
        LOG.log(
            WARNING,
            "Job '"
                + name
                + "' could not be unlocked, and may stay locked until lockAtMostFor has passed.",
            e);
      }
    }

    @Override
    protected Optional<SimpleLock> doExtend(LockConfiguration extended) {
      try {
        cache.renew(extended.getName(), handle, leaseFor(extended));
        return Optional.of(new JobLock(extended, handle));
      } catch (LockLostException e) {
        return Optional.empty();
      }
    }
  }
}
