package dev.latchkey.internal.redis.script;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * The time in a cache's latest reply, carried forward by this JVM's clock. It is a guess that takes
 * no lock, for deciding whether to ask the server. {@code ServerClock} has bounds to rely on.
 */
final class LatestServerTime {
  private volatile long aheadNanos =
      MILLISECONDS.toNanos(System.currentTimeMillis()) - System.nanoTime();

  /** Takes the microseconds in a reply, and returns them. */
  long heard(long serverMicros) {
    aheadNanos = StoredFormat.nanos(serverMicros) - System.nanoTime();
    return serverMicros;
  }

  /** Returns the server's nanoseconds since the epoch at that moment of this JVM. */
  long at(long nanoTime) {
    return nanoTime + aheadNanos;
  }
}
