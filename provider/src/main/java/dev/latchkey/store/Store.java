package dev.latchkey.store;

import java.lang.reflect.Type;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The entries, claims and changes of one cache. Each call is atomic for its key. A store knows
 * nothing of loaders, writers, listeners or statistics.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface Store<K, V> extends AutoCloseable {
  /** Returns the part that reads entries. Like the other parts, it is always the same object. */
  StoreReads<K, V> reads();

  /** Returns the part that changes entries. */
  StoreWrites<K, V> writes();

  /** Returns the part that locks and holds keys. */
  StoreClaims<K, V> claims();

  /** Returns the part that finds entries by their tags. */
  StoreTags<K, V> tags();

  /** Returns the part that reports and records changes. */
  StoreChanges<K, V> changes();

  /** Returns the part that lets old entries be reloaded, or null if the cache does not refresh. */
  @Nullable StoreRefreshes<K, V> refreshes();

  /**
   * Returns what accepts more types that the cache is declared to hold, besides its key and value
   * types, or null if the store makes no objects from bytes and so has no use for them.
   */
  default @Nullable Consumer<List<Type>> typeDeclarations() {
    return null;
  }

  /** Returns the part that a near cache needs, or null if there is to be none in front of it. */
  default @Nullable NearSource<K, V> nearSource() {
    return null;
  }

  /** Returns the store's figures now. */
  Usage usage();

  /** Returns the entries of {@link #usage}, which may cost less than all its figures. */
  default long estimatedSize() {
    return usage().entries();
  }

  /** Frees what this store has in the JVM. Waiting calls throw {@code IllegalStateException}. */
  @Override
  void close();

  /**
   * What a store has in it.
   *
   * @param entries may include expired ones that are not freed yet
   * @param locks the number of keys that are locked
   * @param heapBytes an estimate for the entries and retained changes in this JVM
   */
  record Usage(long entries, long locks, long heapBytes) {}
}
