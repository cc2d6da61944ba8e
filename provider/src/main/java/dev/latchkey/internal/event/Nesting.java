package dev.latchkey.internal.event;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The operations that the calling thread is inside, in any cache. One that holds keys or owes
 * events must not wait for a listener, which may be waiting for it.
 *
 * <p>The record is two arrays, so that an idle thread refers to no class of ours, and so that a
 * scope can put back what it found with a plain store, which cannot overflow the stack. That also
 * mends whatever an inner scope failed to put back. If the outermost fails, the thread seems nested
 * from then on. So a nested operation checks the record against the real stack: before it acts on
 * it, when the watchdog has doubts, and otherwise now and then.
 */
final class Nesting {
  /** How many operations hold keys. Every processor passes here, and a link would cost more. */
  static final int HOLDING = 0;

  /** Not zero if the thread must {@link #awaitRoomOwed} once it holds no key. */
  static final int OWES_ROOM = 1;

  /** The nested operations that may begin before the next check. Any thread may make it zero. */
  static final int UNCHECKED = 2;

  private static final int OPERATIONS_PER_CHECK = 1024;
  private static final ThreadLocal<int[]> COUNTS = ThreadLocal.withInitial(Nesting::newCounts);
  private static final ThreadLocal<@Nullable Object[]> INNERMOST =
      ThreadLocal.withInitial(() -> new Object[1]);

  /** The caches in which this thread must wait for room, once it holds no key. */
  private static final ThreadLocal<Set<EventDispatcher<?, ?>>> ROOM_OWED =
      ThreadLocal.withInitial(HashSet::new);

  private static volatile boolean prepared;

  private Nesting() {}

  /**
   * Initializes what a check needs. A class that overflows the stack doing that is lost for good.
   */
  static void prepare() {
    if (!prepared) {
      var unused = CallStacks.isNested();
      prepared = true;
    }
  }

  static int[] counts() {
    return COUNTS.get();
  }

  /** Returns the array whose one element is the innermost {@link DeliveryScope}, or null. */
  static @Nullable Object[] innermostSlot() {
    return INNERMOST.get();
  }

  static @Nullable DeliveryScope<?, ?> innermost() {
    return (DeliveryScope<?, ?>) INNERMOST.get()[0];
  }

  static boolean holdsKeys() {
    return COUNTS.get()[HOLDING] > 0;
  }

  /** Notes that an operation begins which seems nested. */
  static void checkIfDue(int[] counts) {
    if (--counts[UNCHECKED] < 0) {
      check();
      counts[UNCHECKED] = OPERATIONS_PER_CHECK;
    }
  }

  /** Forgets any operations that errors have ended. The caller's own has no open scope. */
  static void check() {
    if ((holdsKeys() || innermost() != null) && !CallStacks.isNested()) {
      DeliveryScope<?, ?> ended = innermost();
      COUNTS.get()[HOLDING] = 0;
      INNERMOST.get()[0] = null;
      DeliveryScope.endAll(ended);
    }
  }

  /** Waits for room in that cache's backlog: now, or once the thread holds no key. */
  static void awaitRoom(EventDispatcher<?, ?> dispatcher) {
    if (!dispatcher.isCongested()) {
      return;
    }
    if (holdsKeys()) {
      ROOM_OWED.get().add(dispatcher);
      COUNTS.get()[OWES_ROOM] = 1;
    } else {
      dispatcher.awaitRoom(dispatcher.waitAfterChange());
    }
  }

  static void awaitRoomOwed() {
    Set<EventDispatcher<?, ?>> owed = ROOM_OWED.get();
    ROOM_OWED.remove();
    COUNTS.get()[OWES_ROOM] = 0;
    owed.forEach(Nesting::awaitRoom);
  }

  /** The array has room to spare, so that two threads' counts never share a cache line. */
  private static int[] newCounts() {
    int[] counts = new int[16];
    counts[UNCHECKED] = OPERATIONS_PER_CHECK;
    return counts;
  }
}
