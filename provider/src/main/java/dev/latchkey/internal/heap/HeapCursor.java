package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.heap.ValueCopier.Kept;
import dev.latchkey.store.EntryCursor;
import dev.latchkey.store.StoredEntry;
import org.jspecify.annotations.Nullable;

/** Walks a store's entries. It takes each apart at once, so that the compiler allocates none. */
final class HeapCursor<K, V> implements EntryCursor<K, V> {
  private final HeapReads<K, V> reads;
  private final ValueCopier copier;
  private final RowCursor<K, V> rows;
  private @Nullable V stored;
  private long version;
  private long deadline;

  HeapCursor(HeapStore<K, V> store, HeapReads<K, V> reads) {
    this.reads = reads;
    this.copier = store.copier;
    this.rows = store.cursor();
  }

  @Override
  public boolean advance() {
    while (rows.advance()) {
      StoredEntry<V> entry = reads.readAt(rows);
      if (entry != null) {
        stored = ((Kept<V>) entry.value()).object();
        version = entry.version();
        deadline = entry.deadline();
        return true;
      }
    }
    return false;
  }

  @Override
  public K key() {
    return rows.key();
  }

  @Override
  public V value() {
    return copier.handOut(requireNonNull(stored));
  }

  @Override
  public long version() {
    return version;
  }

  @Override
  public long deadline() {
    return deadline;
  }
}
