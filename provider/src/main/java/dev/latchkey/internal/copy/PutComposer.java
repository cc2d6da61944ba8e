package dev.latchkey.internal.copy;

import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.CopyPlan;
import dev.latchkey.internal.classmodel.RecordShape;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.function.ToLongFunction;

/**
 * Composes the copy of a caller's value, which the template may not cover. Every part goes through
 * the {@link PutPass}, which checks and weighs it.
 */
final class PutComposer extends Composer {
  private static final MethodHandle SHARE =
      Handles.of((part, pass) -> ((PutPass) pass).share(part));

  private static final MethodHandle REPEAT_OR_SHARE =
      Handles.of((part, pass) -> ((PutPass) pass).repeatOrShare(part));

  private static final MethodHandle REFUSE =
      Handles.of(
          (source, pass) -> {
            throw new NotCoveredException("a hook must run only once, or a lock must be held");
          });

  PutComposer(CopyProgram program) {
    super(program);
  }

  /** Returns whether a site may list the class among those that are always shared. */
  static boolean canShare(Class<?> type, CopyPlan plan) {
    return plan.shape.shared
        || (plan.shape instanceof RecordShape record
            && record.alwaysImmutable
            && plan.isSharedIfItsPartsAre()
            && !plan.hasConstants()
            && FieldsStep.canCopy(type, record));
  }

  @Override
  MethodHandle compose(CopyStep step) throws ReflectiveOperationException {
    if (step.shape.runsHooks() || step.shape.guardsParts) {
      return REFUSE;
    }
    // Only the parts in an array can be compared with those that a constructor has kept.
    MethodHandle copy =
        step instanceof PartsStep parts && !step.hasShell()
            ? parts.composeByParts(this)
            : step.compose(this);
    ToLongFunction<Object> weigher = step.shape.weigher();
    return Handles.of(
        (source, pass) -> {
          PutPass put = (PutPass) pass;
          Object known = put.copyMetBefore(source);
          if (known != null) {
            return known;
          }
          PutPass.Outer outer = put.enter(source, weigher.applyAsLong(source));
          return put.leave(source, (Object) copy.invokeExact(source, pass), outer);
        });
  }

  @Override
  CopyProgram programOf(CopyStep step) {
    return step.forPuts;
  }

  @Override
  int traits(CopyStep step) {
    return CopyStep.REFERRED_BACK;
  }

  @Override
  MethodHandle site(CopySite site) throws ReflectiveOperationException {
    CopySite.Seen seen = seen(site);
    MethodHandle others = seen.hasRepeats() ? REPEAT_OR_SHARE : SHARE;
    for (CopySite.SharedClass each : site.sharedClasses.readBy(program)) {
      others = MethodHandles.guardWithTest(Handles.isOf(each.type()), share(each.shape()), others);
    }
    return dispatch(seen.steps(), others);
  }

  private static MethodHandle share(ClassShape shape) throws ReflectiveOperationException {
    ToLongFunction<Object> weigher = shape.weigher();
    if (!(shape instanceof RecordShape record)) {
      return Handles.of(
          (leaf, pass) -> ((PutPass) pass).shareLeaf(leaf, weigher.applyAsLong(leaf)));
    }
    MethodHandle[] filters = new MethodHandle[record.partCount()];
    Arrays.fill(filters, SHARE);
    MethodHandle weighParts = Handles.typed(record.copier(filters, Handles.test(pass -> false)));
    return Handles.of(
        (source, pass) -> {
          Object unused = (Object) weighParts.invokeExact(source, pass);
          ((PutPass) pass).addWeight(weigher.applyAsLong(source));
          return source;
        });
  }
}
