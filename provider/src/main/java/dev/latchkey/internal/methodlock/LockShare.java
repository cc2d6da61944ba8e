package dev.latchkey.internal.methodlock;

import dev.latchkey.internal.cache.Futures;
import dev.latchkey.locking.LockLostException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call's or transaction's part in a lock. Releasing it again does nothing. */
public final class LockShare {
  final KeptLock lock;

  private final AtomicBoolean released = new AtomicBoolean();

  LockShare(KeptLock lock) {
    this.lock = lock;
  }

  /**
   * Returns a future that completes only if the lock is lost. The release then fails. Cancelling it
   * takes it off the lock, which may outlast any number of shares.
   */
  public CompletableFuture<Boolean> whenLost() {
    var lost = new CompletableFuture<Boolean>();
    var unused =
        CompletableFuture.anyOf(lock.alive, lost)
            .handle((unlocked, failure) -> failure != null && lost.complete(true));
    return lost;
  }

  /**
   * Releases the share without blocking, once the method's work has ended.
   *
   * @param failure what the work failed with, or null
   * @return a future that fails with that, or else if the lock was lost
   */
  public CompletableFuture<Boolean> releaseAsync(@Nullable Throwable failure) {
    boolean last = drop();
    Supplier<Boolean> end = () -> end(last);
    CompletableFuture<Boolean> ended =
        last
            ? lock.cache.async().withoutBlocking(end)
            : CompletableFuture.supplyAsync(end, Runnable::run);
    return failure == null
        ? ended
        : ended
            .handle(
                (done, ofLock) ->
                    ofLock == null ? failure : withSuppressed(failure, Futures.unwrap(ofLock)))
            .thenCompose(CompletableFuture::failedFuture);
  }

  /** Releases the share, and throws if the lock was lost. */
  void release() {
    end(drop());
  }

  /**
   * Releases the share after the method threw. Its exception stays the one that the caller gets.
   */
  void releaseAfter(Throwable failure) {
    try {
      release();
    } catch (RuntimeException ofLock) {
      withSuppressed(failure, ofLock);
    }
  }

  boolean isReleased() {
    return released.get();
  }

  /** Returns another share if this one is in a lock on that key, and else null. */
  @Nullable LockShare another(LockCache cache, Object key) {
    return !isReleased() && lock.cache.isSameAs(cache) && lock.key().equals(key) && lock.addShare()
        ? new LockShare(lock)
        : null;
  }

  private boolean drop() {
    return !released.getAndSet(true) && lock.dropShare();
  }

  private boolean end(boolean last) {
    if (last) {
      lock.unlock();
    } else {
      lock.ensureHeld();
    }
    return last;
  }

  private static Throwable withSuppressed(Throwable failure, Throwable ofLock) {
    if (!(failure instanceof LockLostException && ofLock instanceof LockLostException)) {
      failure.addSuppressed(ofLock);
    }
    return failure;
  }
}
