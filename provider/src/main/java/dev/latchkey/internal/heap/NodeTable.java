package dev.latchkey.internal.heap;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A concurrent hash table whose slots point straight at the nodes. Against a {@code
 * ConcurrentHashMap} that saves a cache miss on every lookup, and 32 bytes an entry. This is the
 * readers' side, and {@link TableShard} the writers'.
 *
 * <p>A key's hash code chooses one of 64 <b>parts</b>, and each part refers to the slots of the
 * shard that has it now. Slots are probed linearly (Knuth, volume 3, section 6.4). Readers lock
 * nothing. That is safe because a node never moves within an array: a removal leaves a tombstone
 * wherever a search must pass, and a shard that is too full or too empty is copied to a new array
 * while readers finish on the old one.
 *
 * <p>Hash codes are mixed with a random multiplier, so nobody can choose distinct ones that crowd
 * together. No multiplier separates equal hash codes. Beyond two of those, keys go to a {@code
 * ConcurrentHashMap}, whose trees keep a flood of them logarithmic if the keys are {@link
 * Comparable}.
 */
final class NodeTable<K, V> {
  private static final int PART_BITS = 6;
  static final int PARTS = 1 << PART_BITS;
  static final Node<?, ?> TOMBSTONE = new Node<>(new Object(), 0, 0);

  private static final VarHandle PART = MethodHandles.arrayElementVarHandle(Node[][].class);
  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Node[].class);

  /** The slots of each part. Writers put a release fence before their stores. */
  final Node<?, ?>[][] slotsByPart = new Node<?, ?>[PARTS][];

  private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;
  private volatile @Nullable Map<K, Node<K, V>> overflow;

  /** Most keys are in their home slot. Asking there first keeps this small enough to inline. */
  @Nullable Node<K, V> get(K key, int hash) {
    long mixed = mix(hash);
    var slots = (Node<?, ?>[]) PART.getAcquire(slotsByPart, partOf(mixed));
    int home = home(mixed, slots);
    Node<K, V> node = nodeAt(slots, home);
    return node != null && matches(node, key, hash) ? node : probe(key, hash, slots, home);
  }

  /** Returns whatever is that far from a hash code's home slot, by a load that orders nothing. */
  @Nullable Node<?, ?> peek(int hash, int distance) {
    long mixed = mix(hash);
    Node<?, ?>[] slots = slotsByPart[partOf(mixed)];
    return slots[(home(mixed, slots) + distance) & (slots.length - 1)];
  }

  int partOf(int hash) {
    return partOf(mix(hash));
  }

  int home(int hash, Node<?, ?>[] slots) {
    return home(mix(hash), slots);
  }

  static int next(int index, Node<?, ?>[] slots) {
    return (index + 1) & (slots.length - 1);
  }

  @SuppressWarnings("unchecked") // Only this table's shards put nodes in.
  @Nullable Node<K, V> nodeAt(Node<?, ?>[] slots, int index) {
    return (Node<K, V>) SLOT.getAcquire(slots, index);
  }

  static void setSlot(Node<?, ?>[] slots, int index, Node<?, ?> node) {
    SLOT.setRelease(slots, index, node);
  }

  /** Made on first need, since even an empty map would hash every key that misses once more. */
  synchronized Map<K, Node<K, V>> overflow() {
    Map<K, Node<K, V>> map = overflow;
    if (map == null) {
      map = new ConcurrentHashMap<>();
      overflow = map;
    }
    return map;
  }

  /** Returns a live view of the nodes that are in no slot. */
  Collection<Node<K, V>> overflowing() {
    Map<K, Node<K, V>> map = overflow;
    return map == null ? List.of() : map.values();
  }

  private static boolean matches(Node<?, ?> node, Object key, int hash) {
    return node.hash == hash && node.hasKey(key);
  }

  private @Nullable Node<K, V> probe(K key, int hash, Node<?, ?>[] slots, int home) {
    for (int i = home; ; i = next(i, slots)) {
      Node<K, V> node = nodeAt(slots, i);
      if (node == null) {
        Map<K, Node<K, V>> overflow = this.overflow;
        return overflow == null ? null : overflow.get(key);
      }
      if (matches(node, key, hash)) {
        return node;
      }
    }
  }

  private long mix(int hash) {
    long mixed = hash * multiplier;
    return (mixed ^ (mixed >>> 32)) * multiplier;
  }

  private static int partOf(long mixed) {
    return (int) (mixed >>> (Long.SIZE - PART_BITS));
  }

  private static int home(long mixed, Node<?, ?>[] slots) {
    return (int) (mixed >>> (Integer.SIZE - PART_BITS)) & (slots.length - 1);
  }
}
