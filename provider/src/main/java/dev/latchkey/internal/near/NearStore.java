package dev.latchkey.internal.near;

import dev.latchkey.store.NearSource;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreChanges;
import dev.latchkey.store.StoreClaims;
import dev.latchkey.store.StoreReads;
import dev.latchkey.store.StoreRefreshes;
import dev.latchkey.store.StoreTags;
import dev.latchkey.store.StoreWrites;
import java.lang.reflect.Type;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A shared store whose reads are answered from this JVM's heap where they can be.
 *
 * <p>Only reads are decorated. Writes, locks and holds go straight to the store, which has this
 * JVM's copies dropped in the same way as any other's: see {@link NearSource}. So no kind of write
 * can be forgotten here, and a writer without a near cache takes the same path.
 */
record NearStore<K, V>(
    Store<K, V> shared, StoreReads<K, V> reads, NearCopies<K, V> copies, AccessReports<K> accesses)
    implements Store<K, V> {

  @Override
  public StoreWrites<K, V> writes() {
    return shared.writes();
  }

  @Override
  public StoreClaims<K, V> claims() {
    return shared.claims();
  }

  @Override
  public StoreTags<K, V> tags() {
    return shared.tags();
  }

  @Override
  public StoreChanges<K, V> changes() {
    return shared.changes();
  }

  @Override
  public @Nullable StoreRefreshes<K, V> refreshes() {
    return shared.refreshes();
  }

  @Override
  public @Nullable Consumer<List<Type>> typeDeclarations() {
    return shared.typeDeclarations();
  }

  @Override
  public Usage usage() {
    Usage usage = shared.usage();
    return new Usage(
        usage.entries(), usage.locks(), usage.heapBytes() + copies.usage().heapBytes());
  }

  @Override
  public void close() {
    try (copies;
        shared) {
      accesses.close();
    }
  }
}
