package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * Meets every node that is in the table throughout once. It may meet others, dead ones included. It
 * goes through each shard's slots as they are on arrival there, and then through the overflow.
 */
final class NodeIterator<K, V> implements Iterator<Node<K, V>> {
  private final NodeTable<K, V> table;
  private final Segments<K, V> segments;
  private Node<?, ?>[] slots = {};
  private int nextSlot;
  private int nextPart;
  private @Nullable Iterator<Node<K, V>> overflow;
  private @Nullable Node<K, V> upcoming;

  NodeIterator(HeapStore<K, V> store) {
    this.table = store.table;
    this.segments = store.segments;
  }

  @Override
  public boolean hasNext() {
    while (upcoming == null && (nextSlot < slots.length || enterNextShard())) {
      Node<K, V> node = table.nodeAt(slots, nextSlot++);
      upcoming = node == NodeTable.TOMBSTONE ? null : node;
    }
    if (upcoming == null) {
      overflow = overflow != null ? overflow : table.overflowing().iterator();
      upcoming = overflow.hasNext() ? overflow.next() : null;
    }
    return upcoming != null;
  }

  @Override
  public Node<K, V> next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Node<K, V> node = requireNonNull(upcoming);
    upcoming = null;
    return node;
  }

  /**
   * The lock makes every node visible that was added before now. A feed's snapshot needs that for a
   * node whose writer did not yet see the feed, and so did not record the change.
   */
  private boolean enterNextShard() {
    return nextPart < NodeTable.PARTS
        && segments.locked(
            nextPart,
            segment -> {
              slots = segment.shard.slots;
              nextSlot = 0;
              nextPart = segment.shard.endPart;
              return true;
            });
  }
}
