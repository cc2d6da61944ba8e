package dev.latchkey.internal.heap;

import static dev.latchkey.internal.heap.NodeTable.TOMBSTONE;
import static dev.latchkey.internal.heap.NodeTable.next;
import static dev.latchkey.internal.heap.NodeTable.setSlot;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The slots for a run of a {@link NodeTable}'s parts. The lock of its {@link Segment} guards it.
 *
 * <p>Nodes take at most three eighths of the slots, and with the tombstones at most half. The
 * tombstones of a full cache fit in the difference, so its puts hardly ever stall to copy the
 * slots.
 */
final class TableShard<K, V> {
  private static final int FEWEST_SLOTS = 8;
  private static final int MOST_EQUAL_HASHES = 2;

  final int firstPart;
  final int endPart;
  Node<?, ?>[] slots;

  private final NodeTable<K, V> table;
  private int live;
  private int tombstones;

  /** Creates a shard with those nodes, which readers do not see until the table refers to it. */
  TableShard(NodeTable<K, V> table, int firstPart, int endPart, List<Node<K, V>> nodes) {
    this.table = table;
    this.firstPart = firstPart;
    this.endPart = endPart;
    this.live = nodes.size();
    this.slots = slotsFor(nodes);
  }

  /** Returns the nodes in the slots, those that are in their home slot first. */
  List<Node<K, V>> nodes() {
    List<Node<K, V>> atHome = new ArrayList<>(live);
    List<Node<K, V>> displaced = new ArrayList<>();
    for (int i = 0; i < slots.length; i++) {
      Node<K, V> node = table.nodeAt(slots, i);
      if (node != null && node != TOMBSTONE) {
        (table.home(node.hash, slots) == i ? atHome : displaced).add(node);
      }
    }
    atHome.addAll(displaced);
    return atHome;
  }

  /** Adds a node whose key has none. */
  void add(Node<K, V> node) {
    if (8L * (live + 1) > 3L * slots.length || 2L * (live + tombstones + 1) > slots.length) {
      resize();
    }
    int free = -1;
    int sameHash = 0;
    int i = table.home(node.hash, slots);
    for (; slots[i] != null; i = next(i, slots)) {
      if (slots[i] == TOMBSTONE) {
        free = free < 0 ? i : free;
      } else if (slots[i].hash == node.hash && ++sameHash == MOST_EQUAL_HASHES) {
        table.overflow().put(node.key, node);
        return;
      }
    }
    setSlot(slots, free < 0 ? i : free, node);
    tombstones -= free < 0 ? 0 : 1;
    live++;
  }

  /**
   * Puts {@code fresh} where {@code old} is, or with null removes it. Does nothing if it is out.
   */
  void replace(Node<K, V> old, @Nullable Node<K, V> fresh) {
    int i = table.home(old.hash, slots);
    while (slots[i] != null && slots[i] != old) {
      i = next(i, slots);
    }
    if (slots[i] == null) {
      table.overflow().computeIfPresent(old.key, (key, now) -> now == old ? fresh : now);
    } else if (fresh != null) {
      setSlot(slots, i, fresh);
    } else {
      vacate(i);
    }
  }

  /**
   * Leaves only the tombstones that the search for some node must pass (Sanders, "Hashing with
   * Linear Probing and Referential Integrity", 2018). These stores need no fence: the node is empty
   * already, and a reader may see them in any order.
   */
  private void vacate(int slot) {
    int mask = slots.length - 1;
    int home = homeOfNodeIn(slot);
    int earliestHome = Integer.MAX_VALUE; // Of the nodes that come later in the run.
    for (int i = slot + 1; slots[i & mask] != null; i++) {
      earliestHome = Math.min(earliestHome, homeOfNodeIn(i));
    }
    live--;
    if (earliestHome > slot) {
      slots[slot] = null;
    } else {
      slots[slot] = TOMBSTONE;
      tombstones++;
    }
    for (int i = slot - 1; i >= home; i--) {
      if (slots[i & mask] == TOMBSTONE && earliestHome > i) {
        slots[i & mask] = null;
        tombstones--;
      } else {
        earliestHome = Math.min(earliestHome, homeOfNodeIn(i));
      }
    }
    if (slots.length > FEWEST_SLOTS && live < slots.length / 16) {
      resize();
    }
  }

  /** Both slots may lie beyond the array's ends, so that those of a run that wraps compare. */
  private int homeOfNodeIn(int slot) {
    int mask = slots.length - 1;
    Node<?, ?> node = slots[slot & mask];
    return node == TOMBSTONE
        ? Integer.MAX_VALUE
        : slot - ((slot - table.home(node.hash, slots)) & mask);
  }

  private void resize() {
    Node<?, ?>[] fresh = slotsFor(nodes());
    VarHandle.releaseFence();
    slots = fresh;
    tombstones = 0;
    for (int part = firstPart; part < endPart; part++) {
      table.slotsByPart[part] = fresh;
    }
  }

  /**
   * Returns slots that are between a sixth and a third full. The first nodes choose first, so the
   * oldest entries, which tend to be the busiest, end up needing no second probe.
   */
  private Node<?, ?>[] slotsFor(List<Node<K, V>> nodes) {
    var fresh =
        new Node<?, ?>[Math.max(FEWEST_SLOTS, Integer.highestOneBit(3 * nodes.size()) << 1)];
    for (Node<K, V> node : nodes) {
      int i = table.home(node.hash, fresh);
      while (fresh[i] != null) {
        i = next(i, fresh);
      }
      fresh[i] = node;
    }
    return fresh;
  }
}
