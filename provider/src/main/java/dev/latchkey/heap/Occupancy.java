package dev.latchkey.heap;

import dev.latchkey.heap.budget.Account;
import dev.latchkey.heap.eviction.EvictionPolicy;
import org.jspecify.annotations.Nullable;

/**
 * How many entries and bytes a store has, and which entry should go next. Callers have the node's
 * latch, except to ask for a victim.
 *
 * <p>A victim that turns out to be pinned is <b>spared</b>: it still counts, but stays out of the
 * policy until it is unpinned, so that no sweep ever walks over locked entries twice.
 */
final class Occupancy<K, V> {
  /** Our node, the map's node, and a share of the map's table. */
  private static final int BYTES_PER_ENTRY = 96;

  private final EvictionPolicy<Node<K, V>> policy = new EvictionPolicy<>();
  private final Account account;
  private long spared;
  private volatile long size;

  Occupancy(Account account) {
    this.account = account;
  }

  static long bytes(Node<?, ?> node) {
    return (long) BYTES_PER_ENTRY + node.keyWeight() + node.valueWeight;
  }

  long size() {
    return size;
  }

  void add(Node<K, V> node) {
    synchronized (this) {
      policy.add(node);
      recount();
    }
    account.add(bytes(node));
  }

  /** Notes a read of an absent key, for which there is no latch to have. */
  void missed(K key) {
    if (policy.isNearMiss(key)) {
      synchronized (this) {
        policy.missed(key);
      }
    }
  }

  void reweigh(Node<K, V> node, int valueWeight) {
    if (valueWeight != node.valueWeight) {
      account.add((long) valueWeight - node.valueWeight);
      node.valueWeight = valueWeight;
    }
  }

  void remove(Node<K, V> node) {
    synchronized (this) {
      if (node.guard != null && node.guard.spared) {
        node.guard.spared = false;
        spared--;
      }
      policy.remove(node);
      recount();
    }
    account.add(-bytes(node));
  }

  synchronized void replace(Node<K, V> old, Node<K, V> fresh) {
    policy.replace(old, fresh);
  }

  /**
   * Returns an entry to evict or spare, if there are more than {@code keep}. It stops counting at
   * once, so that two threads do not both evict for the same excess.
   */
  synchronized @Nullable Node<K, V> takeVictim(long keep) {
    Node<K, V> victim = size > keep ? policy.evict() : null;
    recount();
    return victim;
  }

  synchronized void spare(Node<K, V> node, Guard<K, V> guard) {
    if (!guard.spared) {
      guard.spared = true;
      spared++;
      policy.remove(node);
      recount();
    }
  }

  synchronized void readmit(Node<K, V> node) {
    spared--;
    policy.add(node);
  }

  private void recount() {
    size = policy.size() + spared;
  }
}
