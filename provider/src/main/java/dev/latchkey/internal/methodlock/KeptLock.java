package dev.latchkey.internal.methodlock;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.function.BinaryOperator.maxBy;

import dev.latchkey.HeldLock;
import dev.latchkey.internal.cache.Futures;
import dev.latchkey.internal.concurrent.FailureCollector;
import dev.latchkey.locking.LockHandle;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockedEntry;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.CacheException;

/** One lock in the store, which is kept alive while it has a {@link LockShare}. */
final class KeptLock implements HeldLock {
  private static final System.Logger LOG = System.getLogger(KeptLock.class.getName());

  final LockCache cache;

  /** Completes at the unlock, and fails when the lock is lost. */
  final CompletableFuture<Void> alive;

  private final LockedMethod taker;
  private final LockedEntry<Object, Object> entry;
  private final AtomicInteger shares = new AtomicInteger(1);
  private final long grantedNanoTime = System.nanoTime();

  /** Counted from the grant. */
  private final AtomicReference<Duration> holdAtLeast;

  /** Starts with one share, the caller's. */
  KeptLock(LockedMethod taker, LockCache cache, LockedEntry<Object, Object> entry) {
    this.taker = taker;
    this.cache = cache;
    this.entry = entry;
    holdAtLeast = new AtomicReference<>(taker.holdAtLeast);
    try {
      alive = entry.keepAlive();
    } catch (RuntimeException | Error e) {
      FailureCollector.closeAfter(e, entry);
      throw e;
    }
  }

  @Override
  public Object key() {
    return entry.key();
  }

  @Override
  public LockHandle handle() {
    return entry.handle();
  }

  @Override
  public void ensureHeld() {
    try {
      alive.getNow(null);
    } catch (CompletionException e) {
      throw lost(e);
    }
  }

  /** Asks the store, and leaves a whole lease for what comes next. */
  void confirm() {
    ensureHeld();
    if (!alive.isDone()) {
      try {
        cache.locks().renew(key(), handle(), taker.lease);
      } catch (LockLostException e) {
        throw lost(e);
      }
    }
  }

  /** Adds a share, and returns false if the lock has been released. */
  boolean addShare() {
    ensureHeld();
    return !alive.isDone() && shares.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  /** Keeps the lock for that long from now, for a method that has come to share it. */
  void holdAtLeast(Duration time) {
    if (!time.isZero()) {
      holdAtLeast.accumulateAndGet(time.plus(age()), maxBy(naturalOrder()));
    }
  }

  /** Takes a share away, and returns whether it was the last, so that {@link #unlock} is due. */
  boolean dropShare() {
    return shares.decrementAndGet() == 0;
  }

  /** A store that is away does not fail work that was done within a confirmed lease. */
  void unlock() {
    boolean heldThroughout = !alive.isCompletedExceptionally();
    Duration rest = requireNonNull(holdAtLeast.get()).minus(age());
    try {
      if (rest.compareTo(Duration.ZERO) > 0 && !alive.isDone()) {
        cache.async().unlockAfter(key(), handle(), rest);
      } else {
        entry.close();
      }
    } catch (LockLostException e) {
      throw lost(e);
    } catch (CacheException e) {
      LOG.log(WARNING, taker + " could not release its lock, which will end with its lease.", e);
      if (heldThroughout) {
        return;
      }
    }
    ensureHeld();
  }

  private Duration age() {
    return Duration.ofNanos(System.nanoTime() - grantedNanoTime);
  }

  private LockLostException lost(Throwable cause) {
    var lost =
        new LockLostException(
            taker
                + " lost its lock while it ran, so another call may have overlapped it. "
                + cache.about(key())
                + " was broken or cleared, or could not be renewed within its lease of "
                + taker.lease.toMillis()
                + " ms.");
    lost.initCause(Futures.unwrap(cause));
    return lost;
  }

  @Override
  public String toString() {
    return "HeldLock[" + key() + "]";
  }
}
