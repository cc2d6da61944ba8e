package dev.latchkey.internal.redis.client;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.ServerClock.Reading;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Says what the clock of a server showed at a {@link System#nanoTime}, without asking it. As in
 * Cristian's "Probabilistic clock synchronization" (1989), the time in a reply was read after the
 * request left and before the reply came, which bounds the difference between the two clocks from
 * both sides. The bounds loosen with distance, by as much as the clocks can drift.
 *
 * <p>A reply outside the bounds means that the server's clock was set, or that this machine was
 * suspended. Nothing is known about earlier moments from then on.
 */
final class ClockOffset {
  /** The clocks drift apart by at most one part in this many: NTP may slew each by half of it. */
  private static final long DRIFT_DIVISOR = 1000;

  private static final long NANOS_PER_MICRO = 1000;

  /** Times count from here, since only differences of {@code nanoTime} have a meaning. */
  private final long origin = System.nanoTime();

  /** Bounds the server's clock minus this JVM's. */
  @GuardedBy("this")
  private final LowerBound serverAhead = new LowerBound();

  /** Bounds this JVM's clock minus the server's. */
  @GuardedBy("this")
  private final LowerBound serverBehind = new LowerBound();

  @GuardedBy("this")
  private long steadySince = Long.MIN_VALUE;

  @GuardedBy("this")
  private long lastReceived = Long.MIN_VALUE;

  /** Returns by how many microseconds the clocks can drift apart in that many nanoseconds. */
  static long driftMicros(long nanos) {
    return nanos / DRIFT_DIVISOR / NANOS_PER_MICRO;
  }

  /** Returns null if no reply has come yet, or one of the clocks has jumped since that moment. */
  synchronized @Nullable Reading at(long nanoTime) {
    long time = nanoTime - origin;
    if (serverAhead.isEmpty() || time < steadySince) {
      return null;
    }
    return new Reading(
        (time + serverAhead.at(time)) / NANOS_PER_MICRO,
        (time - serverBehind.at(time)) / NANOS_PER_MICRO);
  }

  synchronized boolean isSteadySince(long nanoTime) {
    return nanoTime - origin >= steadySince;
  }

  /** Takes the time in a reply. One that another has overtaken counts as received with that. */
  synchronized void sample(long sentNanoTime, long receivedNanoTime, long serverMicros) {
    long sent = sentNanoTime - origin;
    long received = Math.max(lastReceived, receivedNanoTime - origin);
    lastReceived = received;
    long least = serverMicros * NANOS_PER_MICRO - received;
    long most = (serverMicros + 1) * NANOS_PER_MICRO - sent + (received - sent) / DRIFT_DIVISOR;
    if (!serverAhead.isEmpty()
        && (most < serverAhead.at(received) || -least < serverBehind.at(received))) {
      serverAhead.clear();
      serverBehind.clear();
      steadySince = received;
    }
    serverAhead.add(received, least);
    serverBehind.add(received, -most);
  }

  /**
   * A lower bound on a number that drifts. It keeps the samples that are the best for some moment,
   * so that a watch is judged by the replies around its start, however long ago that was.
   */
  private static final class LowerBound {
    private static final int MOST_SAMPLES = 1024;

    private record Sample(long time, long value) {
      long at(long other) {
        return value - Math.abs(other - time) / DRIFT_DIVISOR;
      }
    }

    private final Deque<Sample> samples = new ArrayDeque<>();

    boolean isEmpty() {
      return samples.isEmpty();
    }

    void clear() {
      samples.clear();
    }

    void add(long time, long value) {
      if (!samples.isEmpty() && at(time) >= value) {
        return;
      }
      Sample added = new Sample(time, value);
      while (!samples.isEmpty()
          && added.at(samples.getLast().time()) >= samples.getLast().value()) {
        samples.removeLast();
      }
      samples.addLast(added);
      if (samples.size() > MOST_SAMPLES) {
        samples.removeFirst();
      }
    }

    /** No sample is better than another at that one's own time, so the nearest two decide. */
    long at(long time) {
      Sample sample = samples.getLast();
      long bound = sample.at(time);
      if (sample.time() > time) {
        Iterator<Sample> older = samples.descendingIterator();
        while (sample.time() > time && older.hasNext()) {
          sample = older.next();
          bound = Math.max(bound, sample.at(time));
        }
      }
      return bound;
    }
  }
}
