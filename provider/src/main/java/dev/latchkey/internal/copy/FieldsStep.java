package dev.latchkey.internal.copy;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.classmodel.ClassAccess;
import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.CopyPlan;
import dev.latchkey.internal.classmodel.ObjectShape;
import dev.latchkey.internal.classmodel.RecordShape;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * Copies a plain object or record field by field. It moves the shared fields as they are, and
 * passes only the others through their sites.
 */
final class FieldsStep extends PartsStep {
  /** A handle has room for 255 words of arguments. */
  private static final int MAX_COMPONENTS = 100;

  private static final MethodHandle ANNOUNCE =
      Handles.method(
          CopyPass.class,
          "announce",
          methodType(void.class, Object.class, Object.class, int.class));

  FieldsStep(CopyTemplate template, Class<?> type, CopyPlan plan, int fieldCount) {
    super(template, type, plan, fieldCount);
  }

  static boolean canCopy(Class<?> type, ClassShape shape) {
    return !shape.runsHooks()
        && (shape instanceof ObjectShape
            || (shape instanceof RecordShape
                && ClassAccess.allFields(type).size() <= MAX_COMPONENTS));
  }

  /** An immutable object has none, since only its parts tell whether it is its own copy. */
  @Override
  boolean hasShell() {
    return !shape.immutable;
  }

  @Override
  MethodHandle compose(Composer composer) throws ReflectiveOperationException {
    int traits = composer.traits(this);
    @Nullable MethodHandle[] filters = new MethodHandle[sites.length];
    for (int i = 0; i < sites.length; i++) {
      MethodHandle site = composer.site(sites[i]);
      filters[i] = site == null || hasShell() ? site : whole(site);
    }
    if (hasShell()) {
      MethodHandle first = (traits & ANNOUNCED) == 0 ? null : announcing(traits);
      return Handles.typed(((ObjectShape) shape).copier(filters, first));
    }
    MethodHandle build =
        Handles.typed(
            shape instanceof RecordShape record
                ? record.copier(filters, Handles.test(FieldsStep::anyPartChanged))
                : ((ObjectShape) shape).copier(filters, /* first= */ null));
    return Handles.of(
        (source, pass) -> {
          pass.anyPartChanged = false;
          Object copy = (Object) build.invokeExact(source, pass);
          return pass.anyPartChanged
              ? announce(copy, source, traits, pass)
              : pass.unchanged(source);
        });
  }

  /** Composes the copy of an immutable object's part, which a constructor may see. */
  private static MethodHandle whole(MethodHandle site) {
    return Handles.of(
        (part, pass) -> {
          boolean changed = pass.anyPartChanged; // The part's own parts overwrite it.
          int mark = pass.mark();
          Object copy = (Object) site.invokeExact(part, pass);
          pass.completeSince(mark);
          pass.anyPartChanged = changed || copy != part;
          return copy;
        });
  }

  private static boolean anyPartChanged(@Nullable Object pass) {
    return ((CopyPass) requireNonNull(pass)).anyPartChanged;
  }

  /** Returns {@code (Object shell, Object source, Object pass) void}. */
  private static MethodHandle announcing(int traits) {
    MethodType move = methodType(void.class, Object.class, Object.class, Object.class);
    return MethodHandles.permuteArguments(
        MethodHandles.insertArguments(ANNOUNCE, 3, traits).asType(move), move, 2, 0, 1);
  }
}
