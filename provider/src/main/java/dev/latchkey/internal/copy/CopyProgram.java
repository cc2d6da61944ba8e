package dev.latchkey.internal.copy;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * One composed handle of a template, which the JIT compiles as a unit. It is composed when it is
 * first run, and again after anything that it was composed from has widened.
 */
final class CopyProgram {
  /** Composes the handle, under the template's lock. */
  interface Recipe {
    MethodHandle compose(CopyProgram program) throws ReflectiveOperationException;
  }

  private final CopyTemplate template;
  private final Recipe recipe;
  private volatile @Nullable MethodHandle handle;

  CopyProgram(CopyTemplate template, Recipe recipe) {
    this.template = template;
    this.recipe = recipe;
  }

  @Nullable Object run(Object source, CopyPass pass) throws Throwable {
    MethodHandle current = handle;
    return (Object) (current == null ? compose() : current).invokeExact(source, pass);
  }

  /** Call it under the template's lock. A run that has begun goes on with the old handle. */
  void discard() {
    handle = null;
  }

  private MethodHandle compose() throws ReflectiveOperationException {
    synchronized (template) {
      MethodHandle current = handle;
      if (current == null) {
        current = recipe.compose(this);
        handle = current;
      }
      return current;
    }
  }
}
