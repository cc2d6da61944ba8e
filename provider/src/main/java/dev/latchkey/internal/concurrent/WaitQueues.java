package dev.latchkey.internal.concurrent;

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
 * @param <K> the type of keys, which must not change while they have a queue
 */
public final class WaitQueues<K> {
  /** A queue is never empty, and is used only inside a computation on its key. */
  private final Map<K, Set<Place>> queues = new ConcurrentHashMap<>();

  /** Puts a new place at the end of the key's queue, and returns it. */
  public <P extends Place> P join(K key, P newPlace) {
    Place place = newPlace;
    place.leave = () -> leave(key, place);
    queues.compute(
        key,
        (same, known) -> {
          Set<Place> queue = known == null ? new LinkedHashSet<>() : known;
          queue.add(place);
          if (known == null) {
            place.turn.countDown();
          }
          return queue;
        });
    return newPlace;
  }

  /** Returns whether anybody waits for the key. It is not even hashed while nobody waits at all. */
  public boolean hasWaiters(K key) {
    return !queues.isEmpty() && queues.containsKey(key);
  }

  /** Returns the place behind the first, if there is one. */
  public @Nullable Place second(K key) {
    @Nullable Place[] found = {null};
    queues.computeIfPresent(
        key,
        (same, queue) -> {
          var places = queue.iterator();
          places.next();
          found[0] = places.hasNext() ? places.next() : null;
          return queue;
        });
    return found[0];
  }

  private void leave(K key, Place place) {
    queues.computeIfPresent(
        key,
        (same, queue) -> {
          queue.remove(place);
          if (queue.isEmpty()) {
            return null;
          }
          queue.iterator().next().turn.countDown();
          return queue;
        });
  }

  /** One waiter's place, which it closes to leave the queue. */
  public static class Place implements AutoCloseable {
    /** Opens when this place becomes the first. */
    public final CountDownLatch turn = new CountDownLatch(1);

    private Runnable leave = () -> {};

    /** Creates a place that is in no queue yet. */
    public Place() {}

    /** Returns whether nobody is ahead. */
    public final boolean isFirst() {
      return turn.getCount() == 0;
    }

    /** Waits up to so many nanoseconds to be the first, and returns whether it is. */
    public final boolean awaitTurn(long nanos) throws InterruptedException {
      return isFirst() || turn.await(nanos, NANOSECONDS);
    }

    @Override
    public final void close() {
      leave.run();
    }
  }
}
