package dev.latchkey.internal.copy;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.CopyPlan;
import java.lang.invoke.MethodHandle;

/**
 * Copies a wrapper such as {@code Collections.unmodifiableList}. The JDK shows what one wraps only
 * to serialization, which is slow. But while all wrappers here have had one kind of plain container
 * inside, to themselves, a get can copy that through the wrapper.
 */
final class WrapperStep extends PartsStep {
  WrapperStep(CopyTemplate template, Class<?> type, CopyPlan plan) {
    super(template, type, plan, 1);
  }

  @Override
  void learned(Object[] parts) {
    if (sites[0].stepFor(parts[0].getClass()) == null) {
      addTrait(WRAPS_SHARED);
    }
  }

  @Override
  MethodHandle compose(Composer composer) throws ReflectiveOperationException {
    int traits = composer.traits(this);
    CopySite.Seen seen = composer.seen(sites[0]);
    if ((traits & WRAPS_SHARED) == 0
        && !seen.hasRepeats()
        && seen.steps().size() == 1
        && seen.steps().get(0) instanceof ContainerStep inner
        && inner.copiesAnyView()
        && composer.traits(inner) == 0) {
      return wrapping(inner.composeThroughView(composer), traits);
    }
    return composeByParts(composer);
  }

  private MethodHandle wrapping(MethodHandle contents, int traits) {
    ClassShape wrapper = shape;
    return Handles.of(
        (source, pass) -> {
          int mark = pass.mark();
          Object[] parts = {(Object) contents.invokeExact(source, pass)};
          pass.completeSince(mark);
          return announce(requireNonNull(wrapper.build(source, parts)), source, traits, pass);
        });
  }
}
