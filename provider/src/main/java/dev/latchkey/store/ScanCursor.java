package dev.latchkey.store;

import java.util.List;
import java.util.Map;

/** The cursor of a store that has only a scan. */
final class ScanCursor<K, V> implements EntryCursor<K, V> {
  private final Scan<K, V> scan;
  private List<Map.Entry<K, StoredEntry<V>>> current = List.of();

  ScanCursor(Scan<K, V> scan) {
    this.scan = scan;
  }

  @Override
  public boolean advance() {
    current = scan.next(1);
    return !current.isEmpty();
  }

  @Override
  public K key() {
    return current.get(0).getKey();
  }

  @Override
  public V value() {
    return entry().value().unpack();
  }

  @Override
  public long version() {
    return entry().version();
  }

  @Override
  public long deadline() {
    return entry().deadline();
  }

  private StoredEntry<V> entry() {
    return current.get(0).getValue();
  }
}
