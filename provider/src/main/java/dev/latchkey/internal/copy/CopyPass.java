package dev.latchkey.internal.copy;

import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.ContainerShape;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One copy by a {@link CopyTemplate}. Gets and puts differ in how they find an object that was met
 * before, and agree in putting off the sets and maps of a cycle until their keys are complete.
 */
abstract class CopyPass {
  /** A hashed container that has waited since that time to be filled. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Unfilled(
      ContainerShape shape, Object source, Object shell, Object[] parts, int time) {}

  /** Whether the immutable object that is being copied has a part that is not its own copy. */
  boolean anyPartChanged;

  private int clock;
  private @Nullable ArrayList<Unfilled> unfilled;

  /** Makes a new copy known to whatever may meet its source again. */
  abstract void announce(Object copy, Object source, int traits);

  /** Returns whether the parts that were just copied may lead to something that is not finished. */
  abstract boolean keysMayBeIncomplete(int traits);

  /** Completes the parts that were copied since the mark, as a constructor is about to see them. */
  abstract void completeSince(int mark);

  /** Takes note of an immutable object that was taken apart only to be shared, and returns it. */
  Object unchanged(Object source) {
    return source;
  }

  /** Takes note of a copy that a constructor or factory has made of these parts. */
  void built(ClassShape shape, Object copy, Object[] parts) throws Exception {}

  /** Returns a time that is no later than anything that happens from now on. */
  final int mark() {
    return clock;
  }

  /** Returns the time of something that is happening now. */
  final int tick() {
    return clock++;
  }

  final void fillLater(ContainerShape shape, Object source, Object shell, Object[] parts) {
    unfilled = unfilled == null ? new ArrayList<>() : unfilled;
    unfilled.add(new Unfilled(shape, source, shell, parts, tick()));
  }

  final boolean anyUnfilled() {
    return unfilled != null && !unfilled.isEmpty();
  }

  final boolean anyUnfilledBefore(int mark) {
    return unfilled != null && !unfilled.isEmpty() && unfilled.get(0).time < mark;
  }

  /** Fills the containers that were put off since the mark, innermost first. */
  final void fillSince(int mark) {
    if (unfilled != null && mark < clock) {
      int first = unfilled.size();
      while (first > 0 && unfilled.get(first - 1).time >= mark) {
        first--;
      }
      fill(unfilled.subList(first, unfilled.size()));
    }
  }

  private static void fill(List<Unfilled> due) {
    boolean sound = true;
    try {
      for (int i = 0; i < due.size(); i++) {
        Unfilled each = due.get(i);
        each.shape.fill(each.source, each.shell, each.parts);
      }
      // Filling one may have changed the hash codes in those before it.
      for (int i = 0; sound && i < due.size() - 1; i++) {
        sound = CycleMember.findsItsKeys(due.get(i).shell);
      }
    } catch (RuntimeException keyWithAnUnfilledSet) {
      sound = false;
    }
    if (!sound) {
      throw new NotCoveredException("its sets and maps have to be filled in another order");
    }
    due.clear();
  }
}
