package dev.latchkey.internal.redis.codec;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.classmodel.PendingObject;
import dev.latchkey.internal.copy.Copier;
import dev.latchkey.internal.redis.codec.DecodeBudget.HashCost;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads any value, at any depth. The bytes become {@link PendingObject}s, and the cost of hashing
 * their keys is worked out exactly. Only then does the copier make the objects.
 */
final class TwoStepReader extends ValueReader {
  /** The objects that {@link #check} has met. */
  private @Nullable List<PendingObject> checked;

  TwoStepReader(ClassAllowList classes, byte[] bytes) {
    super(classes, bytes);
  }

  /**
   * Takes only the first step, which refuses a value that would cost too much or cannot be made.
   */
  void check() throws Exception {
    List<PendingObject> met = new ArrayList<>();
    checked = met;
    readToEnd();
    ShellLessCycles.refuseAny(met);
  }

  @Override
  @Nullable Object readGraph(@Nullable Object root) throws Exception {
    if (!(root instanceof ValueNode first)) {
      return root;
    }
    Deque<ValueNode> open = new ArrayDeque<>();
    List<HashCost> keyed = new ArrayList<>();
    start(first, open, keyed);
    for (ValueNode node = open.peek(); node != null; node = open.peek()) {
      if (node.next == node.parts) {
        open.pop();
        continue;
      }
      int position = node.next++;
      Object part = readPart(node);
      if (part instanceof ValueNode child) {
        start(child, open, keyed);
        requireNonNull(node.cost).set(position, requireNonNull(child.cost));
        part = child.pending();
      } else {
        requireNonNull(node.cost).setLeaf(position, part);
      }
      node.set(position, part);
    }
    budget.chargeKeys(keyed, in.position());
    return first.pending();
  }

  @Override
  @Nullable Object finish(@Nullable Object graph) throws Exception {
    return graph instanceof PendingObject pending ? Copier.assemble(pending) : graph;
  }

  private void start(ValueNode node, Deque<ValueNode> open, List<HashCost> keyed) {
    if (!node.started) {
      node.started = true;
      node.cost = new HashCost(node.parts, node.hashing());
      open.push(node);
      PendingObject pending = node.pending(); // Refuses a class that cannot be made this way.
      if (checked != null) {
        checked.add(pending);
      }
      if (node.hashing().keyStride() > 0) {
        keyed.add(node.cost);
      }
    }
  }
}
