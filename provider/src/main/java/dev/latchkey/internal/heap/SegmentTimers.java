package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.timer.Timer;
import dev.latchkey.internal.heap.timer.TimerWheel;
import dev.latchkey.store.Expiry;
import org.jspecify.annotations.Nullable;

/** One segment's deadlines and leases. It has no wheel until it has a timer. */
final class SegmentTimers {
  private final Ticker ticker;
  private @Nullable TimerWheel wheel;

  SegmentTimers(Ticker ticker) {
    this.ticker = ticker;
  }

  void schedule(Timer timer, long time) {
    if (wheel == null) {
      // A clock must not throw halfway through a change. The first advance sets the time.
      wheel = new TimerWheel();
    }
    wheel.schedule(timer, time);
  }

  /** Schedules a timer that may have been on another segment's wheel. */
  void adopt(Timer timer, long time) {
    timer.setEarlier(null);
    timer.setLater(null);
    if (time != Expiry.NEVER) {
      schedule(timer, time);
    }
  }

  void cancel(Timer timer) {
    if (wheel != null) {
      wheel.cancel(timer);
    }
  }

  /** Makes due every timer whose time may have come. */
  void advance() {
    if (wheel != null) {
      wheel.advance(ticker.now());
    }
  }

  /** Takes one due timer off the wheel, or returns null. */
  @Nullable Timer poll() {
    return wheel == null ? null : wheel.poll();
  }
}
