package dev.latchkey.store;

import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One pass of {@link StoreWrites#removeAll}, which needs no closing. It goes in batches, so that
 * the events of one can be delivered before the next, and it fetches no value that no sink needs.
 *
 * <p>The pass meets every key that has an entry, a lock or a hold throughout, and every entry that
 * is stored by a hold that it did not cancel. It treats each as {@link Intent#REMOVE} does, but
 * leaves to the caller the keys that would refuse it or make it wait. An absent key whose lock
 * would refuse it only has its hold cancelled, if the intent allows that. The store deals by itself
 * with keys that it cannot decode, waiting if need be.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface RemovalPass<K, V> {
  /** Deals with some more keys, or returns null if the pass is over. */
  @Nullable Batch<K> next(ChangeSink<K, V> sink);

  /**
   * Runs the caller's deletion of keys that were left to it, and returns its count. A store that
   * makes up for missed writes has to know if that fails, since the pass is beyond those keys.
   */
  default int deleteLeft(IntSupplier deletion) {
    return deletion.getAsInt();
  }

  /**
   * What came of one step.
   *
   * @param removed how many entries it deleted
   * @param left keys for the caller to delete, which need {@link StoreReads#detachKey}
   * @param remainingLease if a key that cannot be decoded was locked, how long that lock has left;
   *     otherwise 0
   * @param <K> the type of keys
   */
  record Batch<K>(int removed, List<K> left, long remainingLease) {}
}
