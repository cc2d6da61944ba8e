package dev.latchkey.internal.methodlock;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.HeldLock;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The locks of the methods that a call is nested in. A thread has a scope only while a method's
 * body is on its stack, so whatever else it runs while that method's future is pending is no part
 * of it.
 */
public final class LockScope {
  public static final LockScope NONE = new LockScope(List.of());

  private static final ThreadLocal<@Nullable LockScope> CURRENT = new ThreadLocal<>();

  /** A method's body, with whatever its framework lets it throw. */
  public interface Body<T extends @Nullable Object, X extends Throwable> {
    /** Runs it. */
    T run() throws X;
  }

  /** The outermost first. */
  private final List<LockShare> shares;

  private LockScope(List<LockShare> shares) {
    this.shares = shares;
  }

  /** Returns this thread's scope. */
  public static LockScope current() {
    return requireNonNullElse(CURRENT.get(), NONE);
  }

  /** Returns the scope of a method that has that share and is called in this scope. */
  public LockScope with(LockShare share) {
    return with(new LockScope(List.of(share)));
  }

  /** Returns a scope with the locks of both. */
  public LockScope with(LockScope inner) {
    return new LockScope(Stream.concat(shares.stream(), inner.shares.stream()).distinct().toList());
  }

  /** Runs the body with this as its thread's scope. */
  public <T extends @Nullable Object, X extends Throwable> T enter(Body<T, X> body) throws X {
    LockScope before = CURRENT.get();
    CURRENT.set(this);
    try {
      return body.run();
    } finally {
      CURRENT.set(before);
    }
  }

  /** Returns whether it has no lock. */
  public boolean isEmpty() {
    return shares.isEmpty();
  }

  /** Implements {@link HeldLock#current}. */
  public HeldLock innermost() {
    if (shares.isEmpty()) {
      throw new IllegalStateException(
          "This thread is not in a @CacheLock method. Call HeldLock.current() in the method's own body,"
              + " and call the method on its bean, not on this.");
    }
    return shares.get(shares.size() - 1).lock;
  }

  List<LockShare> shares() {
    return shares;
  }
}
