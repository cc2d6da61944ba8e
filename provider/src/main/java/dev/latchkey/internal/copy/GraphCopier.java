package dev.latchkey.internal.copy;

import dev.latchkey.internal.classmodel.BuiltShape;
import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.CopyPlan;
import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.classmodel.HeapLayout;
import dev.latchkey.internal.classmodel.LeafShape;
import dev.latchkey.internal.classmodel.PendingObject;
import dev.latchkey.internal.classmodel.RecordShape;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One copy of one graph.
 *
 * <p>The walk is depth-first, with its stack on the heap. An object is built only after all its
 * parts are complete, so constructors, hooks and {@code hashCode} never see half an object. Only a
 * cycle makes that impossible. The walk finds each strongly connected component as it goes (Tarjan,
 * "Depth-first search and linear graph algorithms", 1972) and hands it whole to {@link
 * CycleCopier}.
 */
final class GraphCopier {
  /** Up to here, scanning the nodes is cheaper than giving each object an identity hash. */
  private static final int MAX_SCANNED_NODES = 16;

  /** An immutable object of this size is tracked, so that it is weighed only once. */
  static final int MIN_TRACKED_BYTES = 256;

  private static final int MAX_PATH_STEPS = 24;

  private final CopyPlans plans;
  private final boolean weighing;
  private long weight;
  private boolean ranHooks;
  private boolean assembling;
  private int count;
  private @Nullable Class<?> lastType;
  private @Nullable CopyPlan lastPlan;
  private @Nullable CopyNode current;
  private @Nullable CopyNode latest;
  private @Nullable CopyNode latestUnfinished;
  private @Nullable IdentityHashMap<Object, CopyNode> bySource;

  GraphCopier(CopyPlans plans, boolean weighing) {
    this.plans = plans;
    this.weighing = weighing;
  }

  /** A copier that makes {@link PendingObject}s, and takes any other object as finished. */
  static GraphCopier assembling() {
    GraphCopier copier = new GraphCopier(CopyPlans.STANDARD, /* weighing= */ false);
    copier.assembling = true;
    return copier;
  }

  long weight() {
    return weight;
  }

  /** Whether the copy may hold more than the walk saw and weighed. */
  boolean ranHooks() {
    return ranHooks;
  }

  @Nullable Object copy(Object root) throws Exception {
    Object result = enter(root);
    for (CopyNode node = current; node != null; node = current) {
      if (node.next < node.parts.length) {
        Object part = node.parts[node.next];
        result = part == null ? null : enter(part);
        if (current == node) {
          node.accept(result);
        }
      } else {
        result = leave(node);
        current = node.parent;
        if (current != null) {
          current.accept(result);
        }
      }
    }
    return result;
  }

  /** Returns the object's copy or, if that is yet to be made, its node. A new node is current. */
  private @Nullable Object enter(Object source) throws Exception {
    if (assembling) {
      return source instanceof PendingObject pending ? enterPending(pending) : source;
    } else if (source instanceof String text) {
      return weighing ? share(text, HeapLayout.string(text)) : text;
    }
    CopyPlan plan = planOf(source);
    ClassShape shape = plan.shape;
    if (shape.shared) {
      return weighing ? share(source, shape.weigh(source)) : source;
    } else if (plan.isConstant(source) || tryShareRecord(source, plan)) {
      return source;
    }
    CopyNode node = find(source);
    if (node != null) {
      return node.finished ? node.copy : node;
    }
    Object subject = plan.replacement(source);
    if (subject != null && subject.getClass() == source.getClass()) {
      node = addWithParts(source, subject, shape);
    } else {
      node = add(source, source, BuiltShape.REPLACED, new Object[] {subject});
    }
    if (weighing) {
      weight += node.shape.weigh(node.subject);
      ranHooks |= node.shape.runsHooks();
    }
    return begin(node);
  }

  /** Remembers the last plan, since the elements of a collection are usually of one class. */
  private CopyPlan planOf(Object source) {
    CopyPlan plan = lastPlan;
    if (plan == null || lastType != source.getClass()) {
      lastType = source.getClass();
      plan = plans.of(lastType);
      lastPlan = plan;
    }
    return plan;
  }

  private @Nullable Object enterPending(PendingObject pending) {
    if (pending.progress instanceof CopyNode known) {
      return known.finished ? known.copy : known;
    }
    var node =
        new CopyNode(pending, pending.sample, pending.shape, pending.parts, current, count++);
    pending.progress = node;
    node.anyPartCopied = true; // There is no original to share.
    return begin(node);
  }

  private CopyNode begin(CopyNode node) {
    node.previousUnfinished = latestUnfinished;
    latestUnfinished = node;
    current = node;
    return node;
  }

  /**
   * If the object is a record of immutable values, adds its weight and returns true. Such records
   * are the commonest parts, and this spares them a node.
   */
  private boolean tryShareRecord(Object source, CopyPlan plan) throws Exception {
    if (!(plan.shape instanceof RecordShape shape) || !plan.isSharedIfItsPartsAre()) {
      return false;
    } else if (shape.alwaysImmutable && !weighing) {
      return true;
    }
    Object[] parts = shape.parts(source);
    for (int i = 0; !shape.alwaysImmutable && i < parts.length; i++) {
      Object part = parts[i];
      if (part != null && !(part instanceof String) && !plans.of(part.getClass()).shape.shared) {
        return false;
      }
    }
    if (weighing) {
      weight += shape.weigh(source);
      for (Object part : parts) {
        if (part instanceof String text) {
          share(text, HeapLayout.string(text));
        } else if (part != null) {
          enter(part);
        }
      }
    }
    return true;
  }

  private Object share(Object source, long bytes) {
    if (bytes < MIN_TRACKED_BYTES) {
      weight += bytes;
    } else if (find(source) == null) {
      weight += bytes;
      add(source, source, LeafShape.WEIGHTLESS, ClassShape.NO_PARTS).finish(source);
    }
    return source;
  }

  /** Reads the parts under the monitor of the synchronized wrapper, if any, that they are in. */
  private CopyNode addWithParts(Object source, Object subject, ClassShape shape) throws Exception {
    Object monitor = current == null ? null : current.monitor;
    CopyNode node;
    if (monitor == null) {
      node = add(source, subject, shape, shape.parts(subject));
    } else {
      synchronized (monitor) {
        node = add(source, shape.snapshot(subject), shape, shape.parts(subject));
      }
      node.monitor = subject instanceof Collection || subject instanceof Map ? monitor : null;
    }
    if (shape.guardsParts && weighing) { // Nobody changes what is on its way out of the cache.
      node.monitor = shape.monitorOf(subject);
    }
    return node;
  }

  /** Returns the node's copy, or the node itself if its cycle reaches further back. */
  private @Nullable Object leave(CopyNode node) throws Exception {
    if (node.lowLink < node.index) {
      return node;
    } else if (node.lowLink == node.index) {
      List<CopyNode> component = new ArrayList<>();
      for (CopyNode n = latestUnfinished;
          n != null && n.index >= node.index;
          n = n.previousUnfinished) {
        component.add(n);
      }
      Collections.reverse(component);
      new CycleCopier(component).copy();
    } else if (node.shape.immutable && !node.anyPartCopied) {
      node.finish(node.subject);
    } else {
      node.finish(node.shape.build(node.subject, node.parts));
    }
    latestUnfinished = node.previousUnfinished;
    return node.copy;
  }

  private @Nullable CopyNode find(Object source) {
    if (bySource != null) {
      return bySource.get(source);
    }
    CopyNode node = latest;
    while (node != null && node.source != source) {
      node = node.previous;
    }
    return node;
  }

  private CopyNode add(Object source, Object subject, ClassShape shape, Object[] parts) {
    CopyNode node = new CopyNode(source, subject, shape, parts, current, count++);
    if (bySource != null) {
      bySource.put(source, node);
      return node;
    }
    node.previous = latest;
    latest = node;
    if (count > MAX_SCANNED_NODES) {
      bySource = new IdentityHashMap<>(4 * MAX_SCANNED_NODES);
      for (CopyNode n = node; n != null; n = n.previous) {
        bySource.put(n.source, n);
      }
    }
    return node;
  }

  /** The way from the root to where the walk stopped, such as {@code Order.lines[2].owner}. */
  String path(Object root) {
    Deque<String> steps = new ArrayDeque<>();
    for (CopyNode node = current; node != null; node = node.parent) {
      if (steps.size() == MAX_PATH_STEPS) {
        steps.push(".(...)");
        break;
      } else if (node.next < node.parts.length) {
        steps.push(node.shape.pathStep(node.subject, node.next));
      }
    }
    return root.getClass().getTypeName() + String.join("", steps);
  }
}
