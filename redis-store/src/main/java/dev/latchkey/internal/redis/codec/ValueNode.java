package dev.latchkey.internal.redis.codec;

import dev.latchkey.internal.classmodel.PendingObject;
import dev.latchkey.internal.redis.codec.DecodeBudget.HashCost;
import org.jspecify.annotations.Nullable;

/** An object with parts that is being read, from its header on. */
final class ValueNode {
  final Blueprint blueprint;
  final int number;
  final int parts;

  /** The object that a replaced one stands for. */
  @Nullable Object replacement;

  /** Whether a reader has begun with its parts, so that meeting it now is meeting it again. */
  boolean started;

  // For DirectReader.
  @Nullable Object made;
  boolean complete;

  // For TwoStepReader.
  @Nullable HashCost cost;
  int next;

  private @Nullable PendingObject pending;

  ValueNode(Blueprint blueprint, int number, int parts) {
    this.blueprint = blueprint;
    this.number = number;
    this.parts = parts;
  }

  Hashing hashing() {
    return blueprint.hashing();
  }

  /** The object's description, which is made when it is first asked for. */
  PendingObject pending() {
    if (pending == null) {
      pending = blueprint.pending().apply(parts);
    }
    return pending;
  }

  /** Whether it is made from its description, and not by an {@link InPlaceReader}. */
  boolean isDescribed() {
    return pending != null;
  }

  void set(int position, @Nullable Object part) {
    int[] order = blueprint.order();
    pending().set(order == null ? position : order[position], part);
  }
}
