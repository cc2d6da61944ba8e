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
 * Reads a value in one pass, making each object as soon as its parts have been read.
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
  private final List<Node> incomplete = new ArrayList<>();

  /** The lowest number among the incomplete objects that the current one reaches. */
  private int lowLink = NO_CYCLE;

  private int depth;

  DirectReader(ClassAllowList classes, byte[] bytes) {
    super(classes, bytes);
  }

  @Override
  @Nullable Object readGraph(@Nullable Object root) throws Exception {
    return root instanceof Node node ? make(node, /* keyDepth= */ 0) : root;
  }

  @Override
  @Nullable Object finish(@Nullable Object graph) {
    return graph;
  }

  private @Nullable Object make(Node node, int keyDepth) throws Exception {
    if (++depth > MAX_DEPTH || node.hashing.needsAccount(keyDepth, /* metBefore= */ false)) {
      throw new NeedsTwoSteps();
    }
    node.started = true;
    int outerLink = lowLink;
    int firstMember = incomplete.size();
    lowLink = NO_CYCLE;
    boolean hashesParts = keyDepth > 0 || node.hashing.keyStride() > 0;
    for (int position = 0; position < node.parts; position++) {
      Object part = readPart(node);
      if (part instanceof Node child) {
        int childDepth = node.hashing.keyDepthOfPart(keyDepth, position);
        part = child.started ? metAgain(child, childDepth) : make(child, childDepth);
      } else if (hashesParts
          && Hashing.leafNeedsAccount(node.hashing.keyDepthOfPart(keyDepth, position), part)) {
        throw new NeedsTwoSteps();
      }
      node.set(position, part);
    }
    if (lowLink == NO_CYCLE) {
      PendingObject pending = node.pending;
      node.made = pending.shape.build(pending.sample, pending.parts);
      node.complete = true;
    } else {
      makeInCycle(node);
      if (lowLink == node.number) {
        closeCycle(incomplete.subList(firstMember, incomplete.size()));
        lowLink = NO_CYCLE;
      }
    }
    lowLink = Math.min(lowLink, outerLink);
    depth--;
    return node.made;
  }

  private @Nullable Object metAgain(Node node, int keyDepth) throws Exception {
    if (node.hashing.needsAccount(keyDepth, /* metBefore= */ true)) {
      throw new NeedsTwoSteps();
    } else if (node.complete) {
      return node.made;
    }
    lowLink = Math.min(lowLink, node.number);
    return shell(node);
  }

  /** Returns the object that a cycle refers to, which is allocated empty if need be. */
  private static Object shell(Node node) throws Exception {
    if (node.made == null) {
      ClassShape shape = node.pending.shape;
      if (shape instanceof ContainerShape container) {
        node.made = container.allocate(node.pending.sample, node.parts);
      } else if (shape instanceof ObjectShape object && !shape.runsHooks()) {
        node.made = object.allocate();
      } else {
        throw new NeedsTwoSteps();
      }
    }
    return node.made;
  }

  private void makeInCycle(Node node) throws Exception {
    PendingObject pending = node.pending;
    ClassShape shape = pending.shape;
    incomplete.add(node);
    if (shape instanceof ObjectShape object) {
      object.link(pending.sample, shell(node), pending.parts);
    } else if (shape instanceof ContainerShape container) {
      Object shell = shell(node);
      if (!shape.hashed) {
        container.fill(pending.sample, shell, pending.parts);
      }
    } else if (node.isJdkContainer && !shape.hashed && !shape.runsHooks()) {
      node.made = shape.build(pending.sample, pending.parts); // It only holds its parts.
    } else {
      throw new NeedsTwoSteps();
    }
  }

  /** Fills the sets and maps, innermost first. One key's hash code may depend on another set. */
  private static void closeCycle(List<Node> members) throws NeedsTwoSteps {
    try {
      for (Node member : members) {
        PendingObject pending = member.pending;
        member.complete = true;
        if (pending.shape.hashed) {
          ((ContainerShape) pending.shape)
              .fill(pending.sample, requireNonNull(member.made), pending.parts);
        }
      }
      for (Node member : members) {
        if (member.pending.shape.hashed && !findsItsKeys(member)) {
          throw new NeedsTwoSteps();
        }
      }
    } catch (RuntimeException filledTooEarly) {
      throw new NeedsTwoSteps();
    }
    members.clear();
  }

  private static boolean findsItsKeys(Node node) {
    Object keys = node.made instanceof Map<?, ?> map ? map.keySet() : node.made;
    if (keys instanceof Set<?> set) {
      for (int i = 0; i < node.parts; i += node.hashing.keyStride()) {
        if (!set.contains(node.pending.parts[i])) {
          return false;
        }
      }
    }
    return true;
  }
}
