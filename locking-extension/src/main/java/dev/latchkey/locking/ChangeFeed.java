package dev.latchkey.locking;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.cache.event.CacheEntryListener;

/**
 * One reader's place in a cache's changes. Each change arrives once, in order for its key. A reader
 * never slows writers, and never misses a change silently: it gets a {@link FeedGapException}.
 *
 * <pre>{@code
 * try (ChangeFeed<String, Order> feed = orders.changes(FeedStart.after(savedPosition))) {
 *   feed.poll(100, Duration.ofSeconds(1)).forEach(index::apply);
 *   savedPosition = feed.position();
 * }
 * }</pre>
 *
 * <p>Read a feed in one way: by {@link #poll}, or by one call of {@link #forwardTo} or {@link
 * #forEach}. Any thread may ask for its position or close it.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface ChangeFeed<K, V> extends AutoCloseable {

  /**
   * Returns up to {@code max} changes, waiting up to {@code maxWait} for the first.
   *
   * @return an empty list if the time ran out, the snapshot has just completed, or the feed or its
   *     cache was closed during the wait
   * @throws FeedGapException once the changes from before a gap have been returned, and from then
   *     on
   * @throws IllegalStateException if the feed is closed or is being forwarded
   */
  List<Change<K, V>> poll(int max, Duration maxWait) throws InterruptedException;

  /**
   * Delivers the feed to a standard listener, on a thread of the cache's. Each event unwraps to its
   * {@link Change}, and evictions arrive as removals.
   *
   * @return a future that completes when the feed is closed, and fails on a gap or when the
   *     listener throws; cancelling it closes the feed
   */
  CompletableFuture<Void> forwardTo(CacheEntryListener<? super K, ? super V> listener);

  /** As {@link #forwardTo}, for code that wants the changes themselves. */
  CompletableFuture<Void> forEach(Consumer<? super Change<K, V>> action);

  /** Returns false while entries of this feed's snapshot are still to come, and otherwise true. */
  boolean snapshotComplete();

  /**
   * Returns opaque text for the point after the last change that {@code poll} returned or the
   * listener accepted. It can still be read after {@link #close}. Resuming from a position that was
   * taken before the snapshot completed is a gap.
   */
  String position();

  /**
   * Stops reading, and wakes a waiting {@code poll}. A listener that is running finishes its
   * change; wait for the future before taking the final position.
   */
  @Override
  void close();
}
