package dev.latchkey.internal.copy;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What a cache has learned of its values' structure, so that a read does no more than a copy
 * written by hand: it tracks no identities, looks up no classes, and does not look at what is
 * shared.
 *
 * <p>A template is a small automaton, in the manner of a polymorphic inline cache (Hölzle, Chambers
 * and Ungar, 1991). A {@link CopySite} is a place where parts stand, such as one field of a class
 * or the elements of the lists in that field. It has a {@link CopyStep} for each class that has
 * ever needed copying there, and shares anything else. Its size follows the classes, not the
 * values, so all values of a cache have one template and an entry pays one reference for it.
 *
 * <p>The automaton is not interpreted. Its steps are composed into method handles: by {@link
 * GetComposer} for values that it is known to cover, and by {@link PutComposer} for those that it
 * probably does. The template's monitor guards widening and composing, and a copy takes no lock.
 *
 * <p>{@link TemplateLearner} widens the template to cover a value. Widening only makes a copy look
 * at more, so it is harmless to the values that were covered before, even in the middle of a read.
 * What happens to each object is decided by its {@code ClassShape}, as in {@link GraphCopier},
 * which copies whatever a template cannot cover.
 */
final class CopyTemplate {
  /** A template copies on the thread's stack, so it leaves deeper values alone. */
  static final int MAX_DEPTH = 200;

  /** Stands for a value that no template covers. */
  static final CopyTemplate NONE = new CopyTemplate(null);

  /**
   * Every class that the template names comes from this loader or an ancestor. So only entries that
   * keep that loader alive anyway refer to it.
   */
  final @Nullable ClassLoader loader;

  final CopySite root = new CopySite(this);

  /** The steps that all sites share. */
  final Map<Class<?>, CopyStep> stepsByClass = new ConcurrentHashMap<>();

  private final CopyProgram forGets =
      new CopyProgram(this, program -> new GetComposer(program).root(root));
  private final CopyProgram forPuts =
      new CopyProgram(this, program -> new PutComposer(program).site(root));

  CopyTemplate(@Nullable ClassLoader loader) {
    this.loader = loader;
  }

  /**
   * Copies a value that this covers.
   *
   * @throws NotCoveredException if the value turns out to need {@link GraphCopier} after all
   */
  Object copyOut(Object stored) throws Throwable {
    return requireNonNull(forGets.run(stored, GetComposer.NO_PASS));
  }

  /**
   * Copies a caller's value, and leaves its weight in the pass.
   *
   * @throws NotCoveredException if its structure is new, or it needs {@link GraphCopier}
   */
  Object copyIn(Object value, PutPass pass) throws Throwable {
    return requireNonNull(forPuts.run(value, pass));
  }
}
