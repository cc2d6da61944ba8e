package dev.latchkey.internal.concurrent;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Logs a problem that may recur on every call, at most once a minute. It never throws. */
public final class ThrottledLog {
  private static final long INTERVAL_NANOS = MINUTES.toNanos(1);

  private final AtomicLong last = new AtomicLong(System.nanoTime() - INTERVAL_NANOS);
  private final System.Logger logger;
  private final System.Logger.Level level;

  /** Creates a log in that class's name. */
  public ThrottledLog(Class<?> source, System.Logger.Level level) {
    this.logger = System.getLogger(source.getName());
    this.level = level;
  }

  /** Logs the message, unless another was logged within the last minute. */
  public void log(String message) {
    log(message, /* cause= */ null);
  }

  /** Does the same, with a cause. */
  public void log(String message, @Nullable Throwable cause) {
    long before = last.get();
    long now = System.nanoTime();
    try {
      if (now - before >= INTERVAL_NANOS) {
        StackRoom.require();
        if (last.compareAndSet(before, now)) {
          logger.log(level, message, cause);
        }
      }
    } catch (Throwable ignored) {
      // The heap or the stack may be full, or the cause's own getMessage may throw. The caller must
      // go on.
    }
  }
}
