package dev.latchkey.cdi;

import io.vertx.core.Context;
import io.vertx.core.Vertx;
import jakarta.enterprise.context.ContextNotActiveException;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What an asynchronous method would lose by going on elsewhere after a wait for the store.
 *
 * <p>An event loop must not wait, and Vert.x can take the call back with its context. Any other
 * thread that has a transaction or a request must wait, since neither can follow the call.
 */
record CallerThread(boolean waits, @Nullable Executor eventLoop, @Nullable ClassLoader loader) {
  private static final boolean HAS_VERTX = OwnBeans.isPresent("io.vertx.core.Vertx");

  static CallerThread current(BeanManager beans, boolean inTransaction) {
    Executor eventLoop = HAS_VERTX ? VertxLoop.current() : null;
    return new CallerThread(
        inTransaction || (eventLoop == null && inRequest(beans)),
        eventLoop,
        Thread.currentThread().getContextClassLoader());
  }

  /** Returns a future with the same outcome, whose dependents run where the caller's code can. */
  <T extends @Nullable Object> CompletableFuture<T> resumeAfter(CompletableFuture<T> future) {
    if (waits) {
      var unused = future.handle((result, failure) -> true).join();
    }
    return returnAfter(future);
  }

  /** Does what {@link #resumeAfter} does once the method has run, when nothing need wait. */
  <T extends @Nullable Object> CompletableFuture<T> returnAfter(CompletableFuture<T> future) {
    return future.isDone() ? future : future.whenCompleteAsync((result, failure) -> {}, this::run);
  }

  /** Runs code where the caller's can. */
  void run(Runnable rest) {
    if (eventLoop != null) {
      eventLoop.execute(rest);
      return;
    }
    Thread thread = Thread.currentThread();
    ClassLoader its = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      rest.run();
    } finally {
      thread.setContextClassLoader(its);
    }
  }

  private static boolean inRequest(BeanManager beans) {
    try {
      return beans.getContext(RequestScoped.class).isActive();
    } catch (ContextNotActiveException e) {
      return false;
    }
  }

  /** A class of its own, so that it is loaded only where Vert.x is. */
  private static final class VertxLoop {
    static @Nullable Executor current() {
      Context context = Vertx.currentContext();
      return context != null && Context.isOnEventLoopThread()
          ? task -> context.runOnContext(unused -> task.run())
          : null;
    }
  }
}
