package dev.latchkey.internal.heap;

import dev.latchkey.store.Expiry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of some parts of the table, with all that is kept about them. Its monitor guards it,
 * and {@link Segments} is the way in.
 *
 * <p>It also has the two ends of every change: {@code latch} finds the live node for a key, and
 * {@link #release} tidies up whatever the change left.
 */
final class Segment<K, V> {
  /** Whether a critical section has begun and not ended. */
  boolean busy;

  /** A score of how often threads have lately met here. */
  int contention;

  final int parts;
  final TableShard<K, V> shard;
  final Occupancy<K, V> occupancy;
  final SegmentTimers timers;
  final NodeMutations<K, V> mutations;

  private final HeapStore<K, V> store;

  /** A node with its version at one moment, since sorting needs keys that hold still. */
  private record Aged<K, V>(Node<K, V> node, long version) {}

  /**
   * Creates the segment of those parts, from the nodes in the slots of the one that it replaces.
   */
  Segment(HeapStore<K, V> store, int firstPart, int endPart, List<Node<K, V>> inherited) {
    this.store = store;
    parts = endPart - firstPart;
    occupancy = new Occupancy<>(store.evictor.limits, parts);
    timers = new SegmentTimers(store.ticker);
    mutations = new NodeMutations<>(store, occupancy, timers);

    List<Aged<K, V>> kept = new ArrayList<>();
    List<Node<K, V>> inSlots = new ArrayList<>();
    IntPredicate covers = part -> part >= firstPart && part < endPart;
    for (Node<K, V> node : inherited) {
      if (covers.test(store.table.partOf(node.hash)) && inherit(node, kept)) {
        inSlots.add(node);
      }
    }
    for (Node<K, V> node : store.table.overflowing()) {
      if (covers.test(store.table.partOf(node.hash))) {
        inherit(node, kept);
      }
    }
    shard = new TableShard<>(store.table, firstPart, endPart, inSlots);
    kept.sort(Comparator.comparingLong(Aged::version));
    kept.forEach(aged -> mutations.adopt(aged.node));
  }

  /**
   * Latches the key's node, if it has one.
   *
   * @param timed whether the caller may give it a deadline
   */
  @Nullable Node<K, V> latch(K key, int hash, boolean timed) {
    Node<K, V> node = store.table.get(key, hash);
    if (node != null && !node.latch()) {
      shard.replace(node, null); // Its removal failed on a key's hashCode or equals.
      return null;
    }
    return node == null ? null : prepare(node, timed);
  }

  /** Latches a node that was found earlier or its successor, unless it was removed. */
  @Nullable Node<K, V> relatch(Node<K, V> node, boolean timed) {
    if (node.latch()) {
      return prepare(node, timed);
    }
    boolean removed = node.value == null && node.claims == null;
    return removed ? null : latch(node.key, node.hash, timed);
  }

  /** Returns the latched node, or a latched successor that can have tags. */
  Node<K, V> withRoomForTags(Node<K, V> node) {
    return node instanceof TaggedNode
        ? node
        : replace(node, new TaggedNode<>(node.key, node.hash, node.keyWeight()));
  }

  /** Unlatches a node. It is unpinned if nothing claims it, and then dies if it is empty. */
  void release(Node<K, V> node) {
    NodeClaims<K, V> claims = node.claims;
    if (node.isPinned()) {
      node.unlatch();
    } else if (node.value == null) {
      node.claims = null;
      remove(node);
      node.kill();
    } else {
      if (claims != null) {
        unpin(node, claims);
      }
      node.unlatch();
    }
  }

  /** Returns whether the node is still of use, in whatever state an error has left it. */
  private boolean inherit(Node<K, V> node, List<Aged<K, V>> kept) {
    if (!node.latch() && node.isDead()) {
      return false;
    } else if (node.value == null && !node.isPinned()) {
      node.claims = null;
      node.kill();
      return false;
    }
    kept.add(new Aged<>(node, node.version()));
    node.unlatch();
    return true;
  }

  private Node<K, V> prepare(Node<K, V> node, boolean timed) {
    mutations.takeOverClaims(node);
    return timed && !(node instanceof TimedNode)
        ? replace(node, store.timedNode(node.key, node.hash, node.keyWeight()))
        : node;
  }

  private void remove(Node<K, V> node) {
    try {
      shard.replace(node, null);
    } catch (RuntimeException keyThrew) {
      // The node stays behind, dead. Whoever next looks its key up takes it out.
    }
  }

  /** Hands the entry back to eviction and expiry, if either passed it over while it was pinned. */
  private void unpin(Node<K, V> node, NodeClaims<K, V> claims) {
    node.claims = null;
    if (claims.spared) {
      occupancy.readmit(node);
    }
    if (node instanceof TimedNode<K, V> timed
        && timed.deadline != Expiry.NEVER
        && timed.later() == null) {
      timers.schedule(timed, timed.deadline);
    }
  }

  /** The old node keeps its value, for a reader that found it just before. */
  private Node<K, V> replace(Node<K, V> node, TimedNode<K, V> timed) {
    timed.succeed(node);
    try {
      shard.replace(node, timed);
    } catch (RuntimeException keyThrew) {
      node.unlatch();
      throw keyThrew;
    }
    occupancy.replace(node, timed);
    if (node instanceof TimedNode<K, V> old) {
      timers.cancel(old);
      timers.adopt(timed, timed.deadline);
    }
    node.kill();
    return timed;
  }
}
