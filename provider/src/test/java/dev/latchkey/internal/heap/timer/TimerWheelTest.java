package dev.latchkey.internal.heap.timer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TimerWheelTest {
  private static final long TICK = 1L << 27;

  @Property(seed = "1987", tries = 300)
  void noTimerIsLateAtAnyDistanceAndNoCancelledOneFallsDue(@ForAll long seed) {
    var random = new Random(seed);
    long now = span(random);
    var wheel = new TimerWheel();
    wheel.advance(now);
    Map<Timer, Long> times = new HashMap<>();
    List<Timer> timers = new ArrayList<>();
    for (int step = 0; step < 200; step++) {
      timers.add(new Timer.Links());
      Timer timer = timers.get(random.nextInt(timers.size()));
      if (random.nextInt(5) == 0) {
        wheel.cancel(timer);
        times.remove(timer);
      } else {
        times.put(timer, after(now, span(random) - TICK));
        wheel.schedule(timer, times.get(timer));
      }
      long next = times.values().stream().min(Long::compare).orElse(now);
      now = step % 8 == 0 ? Math.max(now, next) : after(now, span(random) >> 8);

      for (Timer due : advance(wheel, now)) {
        assertThat(times).containsKey(due);
        if (times.get(due) <= now) {
          times.remove(due);
        } else {
          wheel.schedule(due, times.get(due));
        }
      }
      long present = now;
      assertThat(times.values()).allMatch(time -> time > present, "still ahead");
    }
  }

  @Example
  void aTimerIsEarlyAtMostOnceForEachLevel() {
    long time = 300_000 * TICK + 5;
    var wheel = new TimerWheel();
    Timer timer = new Timer.Links();
    wheel.schedule(timer, time);
    int early = 0;
    for (long now = 0; now < time; now += TICK) {
      if (!advance(wheel, now).isEmpty()) {
        early++;
        wheel.schedule(timer, time);
      }
    }
    assertThat(early).isBetween(1, 4);
    assertThat(advance(wheel, time)).containsExactly(timer);
  }

  @Example
  void aClockThatStepsBackLosesNoTimer() {
    var wheel = new TimerWheel();
    wheel.advance(1000 * TICK);
    Timer timer = new Timer.Links();
    wheel.schedule(timer, 1010 * TICK);

    assertThat(advance(wheel, 3 * TICK)).isEmpty();
    assertThat(advance(wheel, 1010 * TICK)).containsExactly(timer);
  }

  private static List<Timer> advance(TimerWheel wheel, long now) {
    wheel.advance(now);
    List<Timer> due = new ArrayList<>();
    for (Timer timer = wheel.poll(); timer != null; timer = wheel.poll()) {
      due.add(timer);
    }
    return due;
  }

  /** Every order of magnitude is equally likely. */
  private static long span(Random random) {
    return random.nextLong() >>> random.nextInt(1, 48);
  }

  private static long after(long time, long span) {
    return span > Long.MAX_VALUE - time ? Long.MAX_VALUE : Math.max(0, time + span);
  }
}
