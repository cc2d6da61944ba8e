package dev.latchkey.internal.redis.client;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A server's clock as one connection sees it. Each connection has its own object, so that a caller
 * can tell when its requests begin to take another.
 *
 * <p>All of this JVM's connections to a server pool what they learn. The reply to one manager's
 * removal then proves to every other manager that whatever it begins afterwards is later.
 */
public final class ServerClock {
  @GuardedBy("OFFSETS")
  private static final Map<Endpoint, WeakReference<ClockOffset>> OFFSETS = new HashMap<>();

  private final ClockOffset offset;

  /**
   * Bounds on what the server's clock showed, in microseconds since the epoch.
   *
   * @param earliest it showed at least this
   * @param latest it showed at most this
   */
  public record Reading(long earliest, long latest) {}

  ServerClock(Endpoint server) {
    synchronized (OFFSETS) {
      OFFSETS.values().removeIf(each -> each.refersTo(null));
      WeakReference<ClockOffset> reference = OFFSETS.get(server);
      ClockOffset known = reference == null ? null : reference.get();
      offset = known == null ? new ClockOffset() : known;
      OFFSETS.put(server, new WeakReference<>(offset));
    }
  }

  /** Returns by how many microseconds the clocks can drift apart in that many nanoseconds. */
  public static long driftMicros(long nanos) {
    return ClockOffset.driftMicros(nanos);
  }

  /** Returns null if no reply has come yet, or one of the clocks has jumped since that moment. */
  public @Nullable Reading at(long nanoTime) {
    return offset.at(nanoTime);
  }

  /** Returns whether neither clock is known to have jumped since that moment. */
  public boolean isSteadySince(long nanoTime) {
    return offset.isSteadySince(nanoTime);
  }

  void sample(long sentNanoTime, long receivedNanoTime, long serverMicros) {
    offset.sample(sentNanoTime, receivedNanoTime, serverMicros);
  }
}
