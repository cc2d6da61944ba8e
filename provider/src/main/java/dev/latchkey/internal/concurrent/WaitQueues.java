package dev.latchkey.internal.concurrent;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * This JVM's waiters for each key, in order of arrival. Only the first of a queue competes for the
 * key, so the others are served in turn and cost nothing meanwhile.
 *
 * <p>An error can keep a waiter from leaving its queue. So it first marks its place, which takes
 * neither stack nor heap, and whoever comes by or waits behind it passes the turn on.
 *
 * @param <K> the type of keys, which must not change while they have a queue
 */
public final class WaitQueues<K> {
  private static final long RECHECK_NANOS = MILLISECONDS.toNanos(500);

  /** A queue is used only inside a computation on its key. */
  private final Map<K, Set<Place>> queues = new ConcurrentHashMap<>();

  /** Puts a new place at the end of the key's queue, and returns it. */
  public <P extends Place> P join(K key, P newPlace) {
    Place place = newPlace;
    place.moveUp = () -> queues.computeIfPresent(key, (same, queue) -> movedUp(queue, place));
    try {
      queues.compute(
          key,
          (same, known) -> {
            Set<Place> queue = known == null ? new LinkedHashSet<>() : known;
            queue.add(place);
            return movedUp(queue);
          });
    } catch (Error e) {
      place.left = true;
      throw e;
    }
    return newPlace;
  }

  /** Returns whether anybody waits for the key. It is not even hashed while nobody waits at all. */
  public boolean hasWaiters(K key) {
    return !queues.isEmpty()
        && queues.containsKey(key)
        && queues.computeIfPresent(key, (same, queue) -> movedUp(queue)) != null;
  }

  /** Returns the place behind the first, if there is one. */
  public @Nullable Place second(K key) {
    @Nullable Place[] found = {null};
    queues.computeIfPresent(
        key,
        (same, queue) -> {
          found[0] = queue.stream().filter(place -> !place.left).skip(1).findFirst().orElse(null);
          return queue;
        });
    return found[0];
  }

  private static @Nullable Set<Place> movedUp(Set<Place> queue, Place asking) {
    if (asking.left) {
      queue.remove(asking);
    }
    return movedUp(queue);
  }

  /** Gives the turn to the first place that has not been left, or returns null if there is none. */
  private static @Nullable Set<Place> movedUp(Set<Place> queue) {
    for (var places = queue.iterator(); places.hasNext(); places.remove()) {
      Place place = places.next();
      if (!place.left) {
        place.turn.countDown();
        return queue;
      }
    }
    return null;
  }

  /** One waiter's place, which it closes to leave the queue. */
  public static class Place implements AutoCloseable {
    /** Opens when this place becomes the first. */
    public final CountDownLatch turn = new CountDownLatch(1);

    private Runnable moveUp = () -> {};
    private volatile boolean left;

    /** Creates a place that is in no queue yet. */
    public Place() {}

    /** Returns whether nobody is ahead. */
    public final boolean isFirst() {
      return turn.getCount() == 0;
    }

    /** Waits up to so many nanoseconds to be the first, and returns whether it is. */
    public final boolean awaitTurn(long nanos) throws InterruptedException {
      long start = System.nanoTime();
      for (long rest = nanos; !isFirst() && rest > 0; rest = nanos - (System.nanoTime() - start)) {
        if (!turn.await(Math.min(rest, RECHECK_NANOS), NANOSECONDS)) {
          moveUp.run();
        }
      }
      return isFirst();
    }

    @Override
    public final void close() {
      left = true;
      moveUp.run();
    }
  }
}
