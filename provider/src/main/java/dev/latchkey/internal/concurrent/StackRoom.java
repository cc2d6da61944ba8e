package dev.latchkey.internal.concurrent;

/**
 * Makes a thread that is near the end of its stack overflow here, where that does no harm, and not
 * in the code that follows. The JDK's executors and log handlers need this: an overflow can leave
 * their {@code ReentrantLock} held for good.
 */
public final class StackRoom {
  private static final int FRAMES = 512;

  private StackRoom() {}

  /** Throws {@link StackOverflowError} unless some kilobytes are left. It takes a microsecond. */
  public static void require() {
    var unused = descend(FRAMES);
  }

  private static int descend(int frames) {
    return frames == 0 ? 0 : 1 + descend(frames - 1);
  }
}
