package dev.latchkey.internal.heap;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Brings several keys' entries into the processor's cache. A lookup is a chain of loads, each a
 * likely miss: slot, node, key and value. This takes one link of every chain before the next link
 * of any, so that the misses overlap (Chen et al., "Improving Hash Join Performance through
 * Prefetching", 2004).
 *
 * <p>Java has no prefetch instruction, so it makes ordinary loads and sums them. They race with
 * writers, which does no harm to a hint.
 */
final class NodePrefetcher {
  /** Never read. That it may be written keeps the compiler from dropping the loads. */
  @SuppressWarnings("unused")
  private static int sink;

  private NodePrefetcher() {}

  static void prefetch(NodeTable<?, ?> table, List<?> keys) {
    int[] hashes = new int[keys.size()];
    for (int i = 0; i < hashes.length; i++) {
      hashes[i] = keys.get(i).hashCode();
    }
    var nodes = new @Nullable Node<?, ?>[hashes.length];
    for (int i = 0; i < hashes.length; i++) {
      nodes[i] = table.peek(hashes[i], /* distance= */ 0);
    }
    int sum = touchNodes(nodes);
    for (int i = 0; i < hashes.length; i++) {
      if (nodes[i] != null && nodes[i].hash != hashes[i]) {
        nodes[i] = table.peek(hashes[i], /* distance= */ 1);
      }
    }
    sum += touchNodes(nodes);
    for (Node<?, ?> node : nodes) {
      sum += node == null ? 0 : touch(node.key) + touch(node.value);
    }
    consume(sum);
  }

  /** Fetches the next few nodes, which are known already, with their slots and their tags. */
  static void prefetchTagged(
      NodeTable<?, ?> table, Iterator<? extends Node<?, ?>> from, int count) {
    var nodes = new Node<?, ?>[count];
    Arrays.setAll(nodes, i -> from.next());
    int sum = touchNodes(nodes);
    for (Node<?, ?> node : nodes) {
      sum +=
          TaggedNode.linksOf(node).length
              + (table.peek(node.hash, /* distance= */ 0) == null ? 0 : 1);
    }
    for (Node<?, ?> node : nodes) {
      for (SegmentTags.Link link : TaggedNode.linksOf(node)) {
        sum += link == null || link.derived ? 0 : 1;
      }
    }
    consume(sum);
  }

  /** Makes the loads that went into a sum count as needed. */
  static void consume(int sum) {
    if (sum == Integer.MIN_VALUE) {
      sink = sum;
    }
  }

  /** Reads a field near each end, since a node can lie across two cache lines. */
  private static int touchNodes(@Nullable Node<?, ?>[] nodes) {
    int sum = 0;
    for (Node<?, ?> node : nodes) {
      sum += node == null ? 0 : node.hash + (node.claims == null ? 0 : 1);
    }
    return sum;
  }

  /** Asking for an object's class reads its first bytes. */
  private static int touch(@Nullable Object object) {
    return object instanceof byte[] bytes && bytes.length > 0 ? bytes[bytes.length - 1] : 0;
  }
}
