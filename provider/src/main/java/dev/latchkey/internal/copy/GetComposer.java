package dev.latchkey.internal.copy;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNullElse;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * Composes the copy of a stored value, which the template is known to cover. It checks nothing, and
 * tracks identities only where a value has needed that.
 */
final class GetComposer extends Composer {
  /** What to give to the program of a {@link #root}, which ignores it. */
  static final CopyPass NO_PASS = new GetPass();

  GetComposer(CopyProgram program) {
    super(program);
  }

  /** Composes a whole copy. It makes its own pass, which the JIT can then leave out for a tree. */
  MethodHandle root(CopySite root) throws ReflectiveOperationException {
    MethodHandle copy = requireNonNullElse(site(root), Handles.SHARE);
    MethodHandle newPass =
        MethodHandles.lookup()
            .findConstructor(GetPass.class, methodType(void.class))
            .asType(methodType(CopyPass.class));
    return MethodHandles.dropArguments(
        MethodHandles.collectArguments(copy, 1, newPass), 1, CopyPass.class);
  }

  @Override
  MethodHandle compose(CopyStep step) throws ReflectiveOperationException {
    MethodHandle copy = step.compose(this);

    if ((traits(step) & CopyStep.REFERRED_BACK) == 0) {
      return copy;
    }
    return Handles.of(
        (source, pass) -> {
          Object made = (Object) copy.invokeExact(source, pass);
          ((GetPass) pass).leave();
          return made;
        });
  }

  @Override
  int traits(CopyStep step) {
    return step.traits.readBy(program);
  }

  @Override
  @Nullable MethodHandle site(CopySite site) throws ReflectiveOperationException {
    CopySite.Seen seen = seen(site);
    if (seen.isShared()) {
      return null;
    }
    MethodHandle fresh = dispatch(seen.steps(), Handles.SHARE);
    if (!seen.hasRepeats()) {
      return fresh;
    }
    boolean ancestors = seen.ancestors();
    boolean aliases = seen.aliases();
    return Handles.of(
        (part, pass) -> {
          Object known = ancestors ? ((GetPass) pass).ancestorCopy(part) : null;
          known = known == null && aliases ? ((GetPass) pass).earlierCopy(part) : known;
          return known != null ? known : (Object) fresh.invokeExact(part, pass);
        });
  }

  @Override
  CopyProgram programOf(CopyStep step) {
    return step.forGets;
  }
}
