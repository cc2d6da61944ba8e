package dev.latchkey.internal.redis.codec;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.ContainerShape;
import dev.latchkey.internal.classmodel.ObjectShape;
import dev.latchkey.internal.classmodel.PendingObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a value in one pass. An object is made as its parts arrive if it has an {@link
 * InPlaceReader}, and otherwise as soon as they all have.
 *
 * <p>As in the copier, no constructor, hook or {@code hashCode} sees half an object. Cycles are
 * found by Tarjan's low links. Their plain objects and containers are made as empty shells, and
 * their sets and maps are filled once the cycle is closed. Anything harder is given up, for {@link
 * TwoStepReader} to read afresh: a constructor or hook in a cycle, keys that need an account (see
 * {@link Hashing}), or deep nesting.
 */
final class DirectReader extends ValueReader {
  /** Says that the value is beyond this reader, and nothing about whether it is sound. */
  static final class NeedsTwoSteps extends Exception {
    private static final long serialVersionUID = 1;

    NeedsTwoSteps() {
      super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    }
  }

  private static final int MAX_DEPTH = 200;
  private static final int NO_CYCLE = Integer.MAX_VALUE;

  /** The members of cycles that are still open, in the order in which their parts were read. */
  private final List<ValueNode> incomplete = new ArrayList<>();

  /** The lowest number among the incomplete objects that the current one reaches. */
  private int lowLink = NO_CYCLE;

  private int depth;

  DirectReader(ClassAllowList classes, byte[] bytes) {
    super(classes, bytes);
  }

  @Override
  @Nullable Object readGraph(@Nullable Object root) throws Exception {
    return root instanceof ValueNode node ? make(node, /* keyDepth= */ 0) : root;
  }

  @Override
  @Nullable Object finish(@Nullable Object graph) {
    return graph;
  }

  /** Reads and makes the next part of an object that does not hash it. */
  @Nullable Object next() throws Exception {
    Object part = readPart();
    return part instanceof ValueNode node ? objectOf(node, /* keyDepth= */ 0) : part;
  }

  /** Reads the next key of a map: a leaf that may be hashed, or a node that is yet to be made. */
  @Nullable Object nextKey() throws Exception {
    Object key = readPart();
    if (!(key instanceof String) && Hashing.leafNeedsAccount(/* keyDepth= */ 1, key)) {
      throw new NeedsTwoSteps();
    }
    return key;
  }

  /** Takes over from an {@link InPlaceReader}, which has just read the part at this position. */
  void continueByParts(ValueNode node, int position, Object part) throws Exception {
    setPart(node, /* keyDepth= */ 0, position, part);
    readParts(node, /* keyDepth= */ 0, position + 1);
  }

  private @Nullable Object objectOf(ValueNode node, int keyDepth) throws Exception {
    return node.started ? metAgain(node, keyDepth) : make(node, keyDepth);
  }

  private @Nullable Object make(ValueNode node, int keyDepth) throws Exception {
    if (++depth > MAX_DEPTH || node.hashing().needsAccount(keyDepth, /* metBefore= */ false)) {
      throw new NeedsTwoSteps();
    }
    node.started = true;
    int outerLink = lowLink;
    int firstMember = incomplete.size();
    lowLink = NO_CYCLE;
    InPlaceReader inPlace = node.blueprint.inPlace();
    if (inPlace != null && !node.hashing().hashesPartsAt(keyDepth)) {
      inPlace.read(node, this);
    } else {
      readParts(node, keyDepth, /* first= */ 0);
    }
    if (lowLink == NO_CYCLE) {
      node.complete = true;
    } else {
      incomplete.add(node);
      if (lowLink == node.number) {
        closeCycle(incomplete.subList(firstMember, incomplete.size()));
        lowLink = NO_CYCLE;
      }
    }
    lowLink = Math.min(lowLink, outerLink);
    depth--;
    return node.made;
  }

  /** Reads the rest of the node's parts, and makes as much of it as they allow. */
  private void readParts(ValueNode node, int keyDepth, int first) throws Exception {
    PendingObject pending = node.pending();
    for (int position = first; position < node.parts; position++) {
      setPart(node, keyDepth, position, readPart(node));
    }
    if (lowLink == NO_CYCLE) {
      node.made = pending.shape.build(pending.sample, pending.parts);
    } else {
      makeInCycle(node);
    }
  }

  private void setPart(ValueNode node, int keyDepth, int position, @Nullable Object part)
      throws Exception {
    int partDepth = node.hashing().keyDepthOfPart(keyDepth, position);
    if (Hashing.leafNeedsAccount(partDepth, part)) {
      throw new NeedsTwoSteps();
    }
    node.set(position, part instanceof ValueNode child ? objectOf(child, partDepth) : part);
  }

  private @Nullable Object metAgain(ValueNode node, int keyDepth) throws Exception {
    if (node.hashing().needsAccount(keyDepth, /* metBefore= */ true)) {
      throw new NeedsTwoSteps();
    } else if (node.complete) {
      return node.made;
    }
    lowLink = Math.min(lowLink, node.number);
    return shell(node);
  }

  /** Returns the object that a cycle refers to, which is allocated empty if need be. */
  private static Object shell(ValueNode node) throws Exception {
    if (node.made == null) {
      ClassShape shape = node.pending().shape;
      if (shape instanceof ContainerShape container) {
        node.made = container.allocate(node.pending().sample, node.parts);
      } else if (shape instanceof ObjectShape object && !shape.runsHooks()) {
        node.made = object.allocate();
      } else {
        throw new NeedsTwoSteps();
      }
    }
    return node.made;
  }

  private void makeInCycle(ValueNode node) throws Exception {
    PendingObject pending = node.pending();
    ClassShape shape = pending.shape;
    if (shape instanceof ObjectShape object) {
      object.link(pending.sample, shell(node), pending.parts);
    } else if (shape instanceof ContainerShape container) {
      Object shell = shell(node);
      if (!shape.hashed) {
        container.fill(pending.sample, shell, pending.parts);
      }
    } else if (node.blueprint.kind() == Blueprint.Kind.CONTAINER
        && !shape.hashed
        && !shape.runsHooks()) {
      node.made = shape.build(pending.sample, pending.parts); // It only holds its parts.
    } else {
      throw new NeedsTwoSteps();
    }
  }

  /** Fills the sets and maps, innermost first. One key's hash code may depend on another set. */
  private static void closeCycle(List<ValueNode> members) throws NeedsTwoSteps {
    try {
      for (ValueNode member : members) {
        member.complete = true;
        if (isUnfilled(member)) {
          PendingObject pending = member.pending();
          ((ContainerShape) pending.shape)
              .fill(pending.sample, requireNonNull(member.made), pending.parts);
        }
      }
      for (ValueNode member : members) {
        if (isUnfilled(member) && !findsItsKeys(member)) {
          throw new NeedsTwoSteps();
        }
      }
    } catch (RuntimeException filledTooEarly) {
      throw new NeedsTwoSteps();
    }
    members.clear();
  }

  private static boolean isUnfilled(ValueNode member) {
    return member.isDescribed() && member.pending().shape.hashed;
  }

  private static boolean findsItsKeys(ValueNode node) {
    Object keys = node.made instanceof Map<?, ?> map ? map.keySet() : node.made;
    if (keys instanceof Set<?> set) {
      for (int i = 0; i < node.parts; i += node.hashing().keyStride()) {
        if (!set.contains(node.pending().parts[i])) {
          return false;
        }
      }
    }
    return true;
  }
}
