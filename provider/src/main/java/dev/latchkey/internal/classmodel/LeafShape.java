package dev.latchkey.internal.classmodel;

import java.util.List;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;

/** An object with no parts to visit: it is shared, or copied in one call. */
public final class LeafShape extends ClassShape {
  /** For an object that evicting the value would not free, such as an enum, class or comparator. */
  public static final LeafShape WEIGHTLESS = shared(source -> 0);

  public final UnaryOperator<Object> copier;

  private LeafShape(UnaryOperator<Object> copier, ToLongFunction<Object> weigher, Trait... traits) {
    super(/* fixedBytes= */ 0, weigher, List.of(traits));
    this.copier = copier;
  }

  static LeafShape shared(ToLongFunction<Object> weigher) {
    return new LeafShape(source -> source, weigher, Trait.SHARED);
  }

  static LeafShape copied(UnaryOperator<Object> copier, ToLongFunction<Object> weigher) {
    return new LeafShape(copier, weigher);
  }

  @Override
  public Object[] parts(Object source) {
    return NO_PARTS;
  }

  @Override
  public Object build(Object source, Object[] parts) {
    return copier.apply(source);
  }
}
