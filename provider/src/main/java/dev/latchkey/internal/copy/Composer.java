package dev.latchkey.internal.copy;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Composes one {@link CopyProgram}. A step says how its objects are taken apart and made. The
 * composer says what happens to each part, which is all that differs between a get and a put.
 *
 * <p>The steps of an object's parts are composed into its own, up to a limit that keeps the code
 * small. Beyond it, and where a class contains itself, one program calls another.
 */
abstract class Composer {
  /** A site with more classes than this finds their steps in a map. */
  private static final int MAX_TESTED_CLASSES = 6;

  private static final int MAX_INLINED_SITES = 64;

  final CopyProgram program;
  private final Set<CopyStep> enclosing = new HashSet<>();
  private int sitesLeft = MAX_INLINED_SITES;

  Composer(CopyProgram program) {
    this.program = program;
  }

  /** Returns the traits that the step's copy must allow for. */
  abstract int traits(CopyStep step);

  /** Composes what happens to a part at the site, or returns null if it need not be looked at. */
  abstract @Nullable MethodHandle site(CopySite site) throws ReflectiveOperationException;

  /** Composes the copy of a part that is known to be the step's. */
  abstract MethodHandle compose(CopyStep step) throws ReflectiveOperationException;

  /** Returns the step's own program for what {@link #compose} composes. */
  abstract CopyProgram programOf(CopyStep step);

  /** Composes the step into this program, however large it is. */
  final MethodHandle step(CopyStep step) throws ReflectiveOperationException {
    sitesLeft -= 1 + step.sites.length;
    enclosing.add(step);
    MethodHandle copy = compose(step);
    enclosing.remove(step);
    return copy;
  }

  final CopySite.Seen seen(CopySite site) {
    return site.seen.readBy(program);
  }

  /**
   * Composes an inline cache: each step takes the parts of its class, and the rest go to others.
   */
  final MethodHandle dispatch(List<CopyStep> steps, MethodHandle others)
      throws ReflectiveOperationException {
    if (steps.size() > MAX_TESTED_CLASSES) {
      return lookUp(steps, others);
    }
    MethodHandle handle = others;
    for (int i = steps.size() - 1; i >= 0; i--) {
      handle = MethodHandles.guardWithTest(steps.get(i).composeTest(), enter(steps.get(i)), handle);
    }
    return handle;
  }

  private MethodHandle enter(CopyStep step) throws ReflectiveOperationException {
    boolean fits = step.sites.length < sitesLeft && !enclosing.contains(step);
    return fits ? step(step) : Handles.of(programOf(step)::run);
  }

  private MethodHandle lookUp(List<CopyStep> steps, MethodHandle others) {
    var byClass = new IdentityHashMap<Class<?>, CopyStep>();
    steps.forEach(step -> byClass.put(step.type, step));
    return Handles.of(
        (part, pass) -> {
          CopyStep step = part == null ? null : byClass.get(part.getClass());
          return step != null && step.copies(part)
              ? programOf(step).run(part, pass)
              : (Object) others.invokeExact(part, pass);
        });
  }
}
