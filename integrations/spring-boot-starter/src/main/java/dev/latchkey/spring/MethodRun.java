package dev.latchkey.spring;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.CacheOperationInvoker;
import org.springframework.cache.interceptor.CacheOperationInvoker.ThrowableWrapper;

/**
 * The method of an {@link AnnotatedCall}: when it ran, how it ended, and what became of the
 * transactions that it had of its own. Its fields are not volatile, for the call's reason.
 */
final class MethodRun {
  private final Thread caller = Thread.currentThread();
  private boolean begun;
  private long beganNanoTime;
  private boolean committed;
  private boolean committedInside;
  private boolean rolledBackInside;
  private @Nullable Object returned;
  private @Nullable ThrowableWrapper thrown;
  private boolean thrownToCaller;

  /** Runs the method, or what stands in for it. */
  @Nullable Object run(CacheOperationInvoker method) {
    beganNanoTime = System.nanoTime();
    begun = true;
    try {
      returned = method.invoke();
    } catch (ThrowableWrapper e) {
      thrown = e;
      thrownToCaller = isOnCallersThread();
      throw e;
    } finally {
      committed =
          OptionalLibraries.TRANSACTIONS && ThreadTransaction.hasCommittedSince(beganNanoTime);
      committedInside = committed && isOnCallersThread();
    }
    rolledBackInside =
        OptionalLibraries.TRANSACTIONS && ThreadTransaction.hasRolledBackSince(beganNanoTime);
    return returned;
  }

  /** Returns or throws what the method did. */
  @Nullable Object outcome() {
    if (thrown != null) {
      throw thrown;
    }
    return returned;
  }

  /** Throws what the method threw on its caller's thread, which Spring has put into a future. */
  void throwIfThrownToCaller() {
    if (thrownToCaller) {
      throw requireNonNull(thrown);
    }
  }

  /**
   * Notes that a load with {@code sync} has an answer. If the method threw, that is the old value,
   * which does not make up for an error that Spring has wrapped.
   */
  void answered() {
    if (thrown != null && thrown.getOriginal() instanceof Error) {
      throw thrown;
    } else if (thrownToCaller
        && requireNonNull(thrown).getOriginal() instanceof InterruptedException) {
      caller.interrupt();
    }
    thrownToCaller = false;
  }

  boolean hasBegun() {
    return begun;
  }

  /** Returns when the method began, or the present if it has yet to. */
  long beganNanoTime() {
    return begun ? beganNanoTime : System.nanoTime();
  }

  /** Returns whether the method committed a transaction of its own, inside the cache's advice. */
  boolean committedInside() {
    return committedInside;
  }

  /** Returns whether the method rolled back a transaction of its own, and still returned. */
  boolean rolledBackInside() {
    return rolledBackInside;
  }

  /** Returns whether it committed a transaction on whichever thread it ran. */
  boolean committedAnywhere() {
    return committed;
  }

  boolean isOnCallersThread() {
    return caller.equals(Thread.currentThread());
  }
}
