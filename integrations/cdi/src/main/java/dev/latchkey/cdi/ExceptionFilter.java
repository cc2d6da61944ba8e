package dev.latchkey.cdi;

import java.util.List;

/** An annotation's pair of exception lists, such as {@code evictFor} and {@code noEvictFor}. */
record ExceptionFilter(List<Class<?>> included, List<Class<?>> excluded) {

  /** Errors, such as running out of memory, say nothing about the key. They have to be listed. */
  static ExceptionFilter forCaching(Class<?>[] included, Class<?>[] excluded) {
    return new ExceptionFilter(
        included.length == 0 ? List.of(Exception.class) : List.of(included), List.of(excluded));
  }

  /** With both lists empty, any failure prevents the write. */
  static ExceptionFilter forWriting(Class<?>[] included, Class<?>[] excluded) {
    boolean allButExcluded = included.length == 0 && excluded.length > 0;
    return new ExceptionFilter(
        allButExcluded ? List.of(Throwable.class) : List.of(included), List.of(excluded));
  }

  boolean accepts(Throwable thrown) {
    return included.stream().anyMatch(type -> type.isInstance(thrown))
        && excluded.stream().noneMatch(type -> type.isInstance(thrown));
  }
}
