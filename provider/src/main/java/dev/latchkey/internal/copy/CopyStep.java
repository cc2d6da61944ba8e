package dev.latchkey.internal.copy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.ContainerShape;
import dev.latchkey.internal.classmodel.CopyPlan;
import dev.latchkey.internal.classmodel.ObjectShape;
import dev.latchkey.internal.classmodel.RecordShape;
import dev.latchkey.internal.classmodel.WrapperShape;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How a {@link CopyTemplate} copies the objects of one class. Its parts stand at its sites. */
abstract class CopyStep {
  /** An object is an ancestor that one of its own parts refers back to. */
  static final int REFERRED_BACK = 1;

  /** An object is met again after it is complete. */
  static final int ALIASED = 2;

  /** A hashed container's keys lead back to it or to an ancestor. */
  static final int KEYS_IN_CYCLE = 4;

  /** A wrapper wraps something that is its own copy. */
  static final int WRAPS_SHARED = 8;

  /** The traits for which a pass must be told of each new copy. */
  static final int ANNOUNCED = REFERRED_BACK | ALIASED;

  final Class<?> type;
  final CopyPlan plan;
  final ClassShape shape;

  /** A site for each field; or one for all elements; or one for keys and one for values. */
  final CopySite[] sites;

  /** What has been true of any object so far. */
  final Learned<Integer> traits;

  /** For the sites that do not have this step composed into them. */
  final CopyProgram forGets;

  final CopyProgram forPuts;

  CopyStep(CopyTemplate template, Class<?> type, CopyPlan plan, int siteCount) {
    this.type = type;
    this.plan = plan;
    shape = plan.shape;
    sites = new CopySite[siteCount];
    Arrays.setAll(sites, unused -> new CopySite(template));
    traits = new Learned<>(template, 0);
    forGets = new CopyProgram(template, program -> new GetComposer(program).step(this));
    forPuts = new CopyProgram(template, program -> new PutComposer(program).step(this));
  }

  /** Returns the fastest step that can copy the class, whose objects have that many parts. */
  static CopyStep of(CopyTemplate template, Class<?> type, CopyPlan plan, int partCount) {
    ClassShape shape = plan.shape;
    int perEntry = Map.class.isAssignableFrom(type) ? 2 : 1;
    if (shape instanceof ContainerShape) {
      return new ContainerStep(template, type, plan, perEntry);
    } else if (shape instanceof WrapperShape) {
      return new WrapperStep(template, type, plan);
    } else if (FieldsStep.canCopy(type, shape)) {
      return new FieldsStep(template, type, plan, partCount);
    }
    return new PartsStep(template, type, plan, hasFields(shape) ? partCount : perEntry);
  }

  static boolean hasFields(ClassShape shape) {
    return shape instanceof ObjectShape || shape instanceof RecordShape;
  }

  /** Composes the copy of one object, from what the composer does at each of its sites. */
  abstract MethodHandle compose(Composer composer) throws ReflectiveOperationException;

  /** Returns whether a copy exists before its parts do, so that they can refer back to it. */
  abstract boolean hasShell();

  /** Takes note of an object whose parts have been learned. */
  void learned(Object[] parts) {}

  final void addTrait(int trait) {
    if ((traits.get() & trait) == 0) {
      traits.widen(before -> before | trait);
    }
  }

  final CopySite siteOf(int part) {
    return sites[sites.length > 2 ? part : part & (sites.length - 1)];
  }

  /** Composes the test of whether a part is one that this step copies. */
  final MethodHandle composeTest() {
    return plan.hasConstants() ? Handles.test(this::copies) : Handles.isOf(type);
  }

  final boolean copies(@Nullable Object part) {
    return part != null && part.getClass() == type && !plan.isConstant(part);
  }

  /** Makes a new copy known to whatever may meet its source again, and returns it. */
  @CanIgnoreReturnValue
  static <T> T announce(T copy, Object source, int traits, CopyPass pass) {
    if ((traits & ANNOUNCED) != 0) {
      pass.announce(copy, source, traits);
    }
    return copy;
  }
}
