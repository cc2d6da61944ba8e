package dev.latchkey.internal.copy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.CopyPlan;
import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.classmodel.HeapLayout;
import dev.latchkey.internal.classmodel.RecordShape;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One copy of a caller's value, which checks as it goes that the template has a step for each
 * mutable part, and weighs the value as {@link GraphCopier} would.
 *
 * <p>It tracks every identity, since any object may be met again. Like {@code GraphCopier}, it
 * finds cycles by Tarjan's method: an object is <i>open</i> until all that it leads to is finished.
 * Each reference is read once, and what is checked is what goes into the copy. So a caller that
 * changes the value meanwhile cannot slip a mutable object past the checks.
 */
final class PutPass extends CopyPass {
  private static final int NOTHING_OPEN = Integer.MAX_VALUE;

  /** What {@link #leave} restores of the enclosing object. */
  record Outer(int current, int reach, int openCount, int mark) {}

  private final CopyPlans plans;
  private final MetObjects met = new MetObjects();

  /** The numbers of the open objects, rising. */
  private int[] open = new int[4];

  private int openCount;
  private int depth;

  /** The number of the object whose parts are being copied. */
  private int current;

  /** The lowest number among the open objects that those parts have led to. */
  private int reach = NOTHING_OPEN;

  private long weight;
  private boolean covered = true;

  /** The template's loader, until the value has a class of it. */
  private @Nullable ClassLoader unusedLoader;

  PutPass(CopyPlans plans, @Nullable ClassLoader collectableLoader) {
    this.plans = plans;
    this.unusedLoader = collectableLoader;
  }

  long weight() {
    return weight;
  }

  /**
   * Returns whether gets can use the template without learning the copy. That takes a tree, since a
   * set's copy may lead to shared objects in another order, made of just the parts that were
   * checked. It must also keep the template's loader alive anyway.
   */
  boolean coversCopy() {
    return covered && unusedLoader == null;
  }

  void addWeight(long bytes) {
    weight += bytes;
  }

  /** Returns the object's copy, or null if it is new. */
  @Nullable Object copyMetBefore(Object source) {
    int number = met.find(source);
    return number < 0 ? null : copyMetBefore(source, number);
  }

  /** Begins the copy of a new object, which weighs that much without its parts. */
  Outer enter(Object source, long bytes) {
    Outer outer = new Outer(current, reach, openCount, mark());
    descend();
    weight += bytes;
    current = met.add(source);
    reach = NOTHING_OPEN;
    if (openCount == open.length) {
      open = Arrays.copyOf(open, 4 * openCount);
    }
    open[openCount++] = current;
    return outer;
  }

  /** Ends what {@link #enter} began, and returns the copy. */
  Object leave(Object source, Object copy, Outer outer) {
    met.setCopy(current, copy);
    covered &= copy.getClass() == source.getClass();
    if (unusedLoader != null && unusedLoader == copy.getClass().getClassLoader()) {
      unusedLoader = null;
    }
    if (reach >= current) {
      openCount = outer.openCount;
      reach = NOTHING_OPEN;
      fillSince(outer.mark);
    }
    reach = Math.min(reach, outer.reach);
    current = outer.current;
    depth--;
    return copy;
  }

  /** Takes a part that has no step at a site where objects have been met again. */
  @Nullable Object repeatOrShare(@Nullable Object part) throws Exception {
    Object known = part == null ? null : copyMetBefore(part);
    return known == null ? share(part) : known;
  }

  /** Weighs and returns a part that has no step at its site, if it is deeply immutable. */
  @Nullable Object share(@Nullable Object part) throws Exception {
    if (part instanceof String text) {
      shareLeaf(text, HeapLayout.string(text));
    } else if (part != null) {
      shareByPlan(part, plans.of(part.getClass()));
    }
    return part;
  }

  @Override
  void announce(Object copy, Object source, int traits) {
    met.setCopy(current, copy);
  }

  @Override
  boolean keysMayBeIncomplete(int traits) {
    return reach <= current;
  }

  @Override
  void completeSince(int mark) {
    if (reach <= current) {
      throw new NotCoveredException("a cycle leads through an object that is made from its parts");
    }
  }

  /**
   * A constructor may keep other objects than it was given. Only an immutable one is quick to ask.
   */
  @Override
  void built(ClassShape shape, Object copy, Object[] parts) throws Exception {
    covered = covered && shape.immutable && areSame(parts, shape.parts(copy));
  }

  private Object copyMetBefore(Object source, int number) {
    Object copy = met.copyOf(number);
    if (copy == null) {
      throw new NotCoveredException("a part leads back to an object that has no shell");
    }
    covered &= copy == source;
    if (Arrays.binarySearch(open, 0, openCount, number) >= 0) {
      reach = Math.min(reach, number);
    }
    return copy;
  }

  private void shareByPlan(Object part, CopyPlan plan) throws Exception {
    if (plan.shape.shared) {
      shareLeaf(part, plan.shape.weigh(part));
    } else if (!plan.isConstant(part)) {
      shareComposite(part, plan);
    }
  }

  private void shareComposite(Object object, CopyPlan plan) throws Exception {
    int known = met.find(object);
    if (known >= 0 && met.copyOf(known) == object) {
      return;
    } else if (known >= 0 || !plan.isSharedIfItsPartsAre()) {
      throw new NotCoveredException("a mutable part has no step at its site");
    }
    descend();
    weight += plan.shape.weigh(object);
    boolean flat = plan.shape instanceof RecordShape;
    for (Object part : plan.shape.parts(object)) {
      if (part instanceof String text) {
        shareLeaf(text, HeapLayout.string(text));
      } else if (part != null) {
        CopyPlan partPlan = plans.of(part.getClass());
        flat &= partPlan.shape.shared;
        shareByPlan(part, partPlan);
      }
    }
    depth--;
    if (!flat) { // A record of leaves is weighed wherever it stands, which spares it the tracking.
      met.setCopy(met.add(object), object);
    }
  }

  /** Weighs and returns an immutable object that has no parts. */
  @CanIgnoreReturnValue
  Object shareLeaf(Object leaf, long bytes) {
    if (bytes < GraphCopier.MIN_TRACKED_BYTES) {
      weight += bytes;
    } else if (met.find(leaf) < 0) {
      weight += bytes;
      met.setCopy(met.add(leaf), leaf);
    }
    return leaf;
  }

  private void descend() {
    if (++depth > CopyTemplate.MAX_DEPTH) {
      throw new NotCoveredException("it nests too deeply for the thread's stack");
    }
  }

  private static boolean areSame(Object[] given, Object[] kept) {
    boolean same = given.length == kept.length;
    for (int i = 0; same && i < given.length; i++) {
      same = given[i] == kept[i];
    }
    return same;
  }
}
