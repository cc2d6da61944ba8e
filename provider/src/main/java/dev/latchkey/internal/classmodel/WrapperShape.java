package dev.latchkey.internal.classmodel;

import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;

/** A JDK wrapper, whose one part is what it wraps. That is found by serializing the wrapper. */
public final class WrapperShape extends ClassShape {
  private final UnaryOperator<Object> wrap;

  WrapperShape(Class<?> type, UnaryOperator<Object> wrap, Trait... traits) {
    super(HeapLayout.instance(type), /* weigher= */ null, List.of(traits));
    this.wrap = wrap;
  }

  @Override
  public Object[] parts(Object source) throws IOException {
    return new Object[] {WrapperProbe.contentsOf(source)};
  }

  @Override
  public Object build(Object source, Object[] parts) {
    return wrap.apply(parts[0]);
  }

  @Override
  public String pathStep(Object source, int index) {
    return "";
  }
}
