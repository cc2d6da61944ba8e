package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.timer.Timer;
import dev.latchkey.store.Expiry;
import org.jspecify.annotations.Nullable;

/** A node with room for a deadline. Entries that never expire do not pay its 16 bytes. */
sealed class TimedNode<K, V> extends Node<K, V> implements Timer permits CappedNode {
  /** Written after the value and read before it, so that no value is seen with a later deadline. */
  volatile long deadline = Expiry.NEVER;

  private @Nullable Timer earlier;
  private @Nullable Timer later;

  TimedNode(K key, int hash, int keyWeight) {
    super(key, hash, keyWeight);
  }

  /** Makes this new node the successor of a latched one. */
  void succeed(Node<K, V> old) {
    set(old.value, old.deadline(), CappedNode.ceilingOf(old));
    packedWeight = old.packedWeight;
    claims = old.claims;
    marks = old.marks;
    blockBits = old.blockBits;
    setVersion(old.version());
  }

  @Override
  final long deadline() {
    return deadline;
  }

  @Override
  public @Nullable Timer earlier() {
    return earlier;
  }

  @Override
  public @Nullable Timer later() {
    return later;
  }

  @Override
  public void setEarlier(@Nullable Timer timer) {
    earlier = timer;
  }

  @Override
  public void setLater(@Nullable Timer timer) {
    later = timer;
  }
}
