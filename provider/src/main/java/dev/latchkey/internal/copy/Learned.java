package dev.latchkey.internal.copy;

import java.util.HashSet;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * One thing that a template has learned, and the programs that were composed from it.
 *
 * <p>Widening discards those programs <i>before</i> it publishes the new value. So a learner that
 * finds a value wide enough already, without the lock, can never go on to run an older program.
 */
final class Learned<T> {
  private final CopyTemplate template;
  private final Set<CopyProgram> readers = new HashSet<>(2);
  private volatile T value;

  Learned(CopyTemplate template, T initial) {
    this.template = template;
    this.value = initial;
  }

  T get() {
    return value;
  }

  /** Returns the value to a program that is being composed, under the template's lock. */
  T readBy(CopyProgram program) {
    readers.add(program);
    return value;
  }

  void widen(UnaryOperator<T> widening) {
    synchronized (template) {
      T before = value;
      readers.forEach(CopyProgram::discard);
      readers.clear();
      value = widening.apply(before);
    }
  }
}
