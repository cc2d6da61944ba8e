package dev.latchkey.internal.copy;

import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.CopyPlan;
import dev.latchkey.internal.classmodel.LeafShape;
import java.lang.invoke.MethodHandle;
import java.util.function.UnaryOperator;

/** Copies an object through its shape alone: takes it apart, copies the parts, and builds it. */
class PartsStep extends CopyStep {
  PartsStep(CopyTemplate template, Class<?> type, CopyPlan plan, int siteCount) {
    super(template, type, plan, siteCount);
  }

  @Override
  MethodHandle compose(Composer composer) throws ReflectiveOperationException {
    return composeByParts(composer);
  }

  @Override
  boolean hasShell() {
    return false;
  }

  final MethodHandle composeByParts(Composer composer) throws ReflectiveOperationException {
    int traits = composer.traits(this) & ALIASED;
    if (shape instanceof LeafShape leaf) {
      UnaryOperator<Object> copier = leaf.copier;
      return traits == 0
          ? Handles.ofLeaf(copier)
          : Handles.of((source, pass) -> announce(copier.apply(source), source, traits, pass));
    }
    ClassShape constant = shape;
    PartsCopier copier = PartsCopier.of(sites, composer);
    return Handles.of(
        (source, pass) -> {
          Object[] parts = constant.parts(source);
          int mark = pass.mark();
          boolean changed = copier.copy(parts, pass);
          pass.completeSince(mark);
          if (constant.immutable && !changed) {
            return pass.unchanged(source);
          }
          Object copy = constant.build(source, parts);
          if (copy == null) {
            throw new NotCoveredException("a readResolve method returned null");
          }
          pass.built(constant, copy, parts);
          return announce(copy, source, traits, pass);
        });
  }
}
