package dev.latchkey.internal.heap;

import dev.latchkey.store.Expiry;

/** A node with a second deadline, for a cache that expires both after write and after access. */
sealed class CappedNode<K, V> extends TimedNode<K, V> permits RefreshingNode {
  /** The time past which reads cannot move the deadline. */
  volatile long ceiling = Expiry.NEVER;

  CappedNode(K key, int hash, int keyWeight) {
    super(key, hash, keyWeight);
  }

  /** Returns the deadline that an access with that lifetime would give the node. */
  static long deadlineAfterAccess(Node<?, ?> node, long now, long lifetime) {
    return Math.min(Expiry.deadline(now, lifetime), ceilingOf(node));
  }

  static long ceilingOf(Node<?, ?> node) {
    return node instanceof CappedNode<?, ?> capped ? capped.ceiling : Expiry.NEVER;
  }
}
