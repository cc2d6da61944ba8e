package dev.latchkey.internal.copy;

import dev.latchkey.internal.classmodel.HeapLayout;
import org.jspecify.annotations.Nullable;

/**
 * A cache's own copy of a value that has mutable parts. Nobody else has it and it never changes, so
 * what the put or the first read learns of its structure holds for all later reads.
 */
final class StoredValue {
  static final int BYTES = (int) HeapLayout.instance(StoredValue.class);

  final Object value;

  /** Null until it is learned. Threads may race to learn it, and get the same answer. */
  volatile @Nullable CopyTemplate template;

  StoredValue(Object value, @Nullable CopyTemplate template) {
    this.value = value;
    this.template = template;
  }
}
