package dev.latchkey.internal.event;

import static dev.latchkey.internal.event.Nesting.HOLDING;
import static dev.latchkey.internal.event.Nesting.OWES_ROOM;

import dev.latchkey.internal.concurrent.StackRoom;
import dev.latchkey.store.ChangeSink;
import dev.latchkey.store.StoredChange;
import org.jspecify.annotations.Nullable;

/**
 * One operation on a cache, as its listeners see it. This class is for one that began with no
 * listeners, and leaves any event to the cache's own threads. A {@link DeliveryScope} does more.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public sealed class DispatchScope<K, V> implements ChangeSink<K, V>, AutoCloseable
    permits DeliveryScope {
  final EventDispatcher<K, V> dispatcher;

  /** The thread's {@link Nesting} counts, or null in the scope that all threads share. */
  final int @Nullable [] counts;

  /** How many operations around this one hold keys. */
  int holdingBefore;

  DispatchScope(EventDispatcher<K, V> dispatcher, int @Nullable [] counts) {
    this.dispatcher = dispatcher;
    this.counts = counts;
    this.holdingBefore = counts == null ? 0 : counts[HOLDING];
  }

  /** Begins an operation that holds keys, on a cache with no listeners. */
  static <K, V> DispatchScope<K, V> holding(EventDispatcher<K, V> dispatcher) {
    int[] counts = Nesting.counts();
    if (counts[HOLDING] > 0) {
      Nesting.checkIfDue(counts);
      reserveStackIf(counts[HOLDING] > 1);
    }
    DispatchScope<K, V> scope = new DispatchScope<>(dispatcher, counts);
    counts[HOLDING]++;
    return scope;
  }

  @Override
  public final void changed(StoredChange<K, V> change) {
    queue(change);
    dispatcher.deliverQueued();
  }

  @Override
  public void queue(StoredChange<K, V> change) {
    dispatcher.publish(change, null);
  }

  /** Ends the operation, which has let go of its keys, and delivers what it owes. */
  @Override
  public void close() {
    int[] own = counts;
    if (own != null) {
      own[HOLDING] = holdingBefore;
      if (holdingBefore == 0 && own[OWES_ROOM] != 0) {
        Nesting.awaitRoomOwed();
      }
    }
  }

  /**
   * Makes a loader or listener that recurses without end overflow its stack here, and not halfway
   * through a change, where its key would have to wait for a repair.
   */
  static void reserveStackIf(boolean recursing) {
    if (recursing) {
      StackRoom.require();
    }
  }
}
