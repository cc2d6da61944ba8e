package dev.latchkey.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.classmodel.ClassShape;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A place in a {@link CopyTemplate} where parts stand, and what has stood there. */
final class CopySite {
  /**
   * What has stood at a site. Anything else that stands there is its own copy.
   *
   * @param steps one for each class that has needed copying
   * @param ancestors whether a part has been an object that encloses it
   * @param aliases whether a part has been some other object that the copy met before
   */
  record Seen(List<CopyStep> steps, boolean ancestors, boolean aliases) {
    static final Seen NOTHING = new Seen(List.of(), /* ancestors= */ false, /* aliases= */ false);

    boolean hasRepeats() {
      return ancestors || aliases;
    }

    /** Returns whether every part has been its own copy. */
    boolean isShared() {
      return steps.isEmpty() && !hasRepeats();
    }
  }

  /** A class whose every instance is its own copy: a leaf, or a record of leaves. */
  record SharedClass(Class<?> type, ClassShape shape) {}

  private static final int MAX_SHARED_CLASSES = 3;

  final Learned<Seen> seen;

  /** The first few such classes to stand here, which a put then weighs without looking them up. */
  final Learned<List<SharedClass>> sharedClasses;

  CopySite(CopyTemplate template) {
    seen = new Learned<>(template, Seen.NOTHING);
    sharedClasses = new Learned<>(template, List.of());
  }

  @Nullable CopyStep stepFor(Class<?> type) {
    for (CopyStep step : seen.get().steps) {
      if (step.type == type) {
        return step;
      }
    }
    return null;
  }

  /** Adds the step, and returns the one that its class has here, which another thread may add. */
  CopyStep add(CopyStep step) {
    seen.widen(
        before ->
            stepFor(step.type) == null
                ? new Seen(plus(before.steps, step), before.ancestors, before.aliases)
                : before);
    return requireNonNull(stepFor(step.type));
  }

  /** Returns whether {@link #addShared} would take the class. */
  boolean lacksShared(Class<?> type) {
    List<SharedClass> known = sharedClasses.get();
    for (int i = 0; i < known.size(); i++) {
      if (known.get(i).type == type) {
        return false;
      }
    }
    return known.size() < MAX_SHARED_CLASSES;
  }

  void addShared(Class<?> type, ClassShape shape) {
    sharedClasses.widen(
        before -> lacksShared(type) ? plus(before, new SharedClass(type, shape)) : before);
  }

  /** Notes that a part here was met before, as an enclosing object or elsewhere. */
  void expectRepeat(boolean ancestor) {
    if (!(ancestor ? seen.get().ancestors : seen.get().aliases)) {
      seen.widen(
          before ->
              new Seen(before.steps, before.ancestors || ancestor, before.aliases || !ancestor));
    }
  }

  private static <T> List<T> plus(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }
}
