package dev.latchkey.internal.event;

import static java.lang.StackWalker.Option.SHOW_HIDDEN_FRAMES;

import java.lang.StackWalker.StackFrame;
import java.util.Arrays;
import java.util.List;

/**
 * Tells from a thread's stack whether it is inside an operation. That is slow, but it is the only
 * record that an error cannot leave wrong.
 */
final class CallStacks {
  /** Hidden frames are all that there is of a listener that is a method reference. */
  private static final StackWalker WALKER = StackWalker.getInstance(SHOW_HIDDEN_FRAMES);

  /** The JVM may cut a longer trace short. */
  private static final int MOST_FRAMES_TRACED = 1024;

  private static final String EVENT = CallStacks.class.getPackageName() + ".";
  private static final String CACHE = EVENT.replace(".event.", ".cache.");

  /** What may lie between two frames of one operation. */
  private static final List<String> PLUMBING =
      List.of(EVENT, CACHE, EVENT.replace(".event.", ".concurrent."), "java.", "jdk.");

  private CallStacks() {}

  /** Returns whether the calling operation is in user code that another operation has called. */
  static boolean isNested() {
    return WALKER.walk(
        frames ->
            frames
                .map(StackFrame::getClassName)
                .dropWhile(name -> PLUMBING.stream().anyMatch(name::startsWith))
                .anyMatch(CallStacks::isOfOperation));
  }

  /** Returns whether another thread is certainly in no operation. */
  static boolean isOutsideOperations(Thread thread) {
    StackTraceElement[] frames = thread.getStackTrace();
    return frames.length < MOST_FRAMES_TRACED
        && Arrays.stream(frames).noneMatch(frame -> isOfOperation(frame.getClassName()));
  }

  private static boolean isOfOperation(String className) {
    return className.startsWith(CACHE) || className.startsWith(EVENT);
  }
}
