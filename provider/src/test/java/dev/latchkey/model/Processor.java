package dev.latchkey.model;

import javax.cache.processor.EntryProcessor;
import javax.cache.processor.MutableEntry;

/** The processors that the model knows. Each returns the value that it found. */
enum Processor implements EntryProcessor<Integer, Integer, Integer> {
  READ,
  ADD,
  ADD_IF_PRESENT,
  REMOVE,
  SET_AND_FAIL;

  @Override
  public Integer process(MutableEntry<Integer, Integer> entry, Object... arguments) {
    Integer old = entry.getValue();
    if (this == REMOVE) {
      entry.remove();
    } else if (this != READ && (this != ADD_IF_PRESENT || old != null)) {
      entry.setValue(old == null ? 1 : old + 10);
    }
    if (this == SET_AND_FAIL) {
      throw new IllegalStateException("failed on purpose");
    }
    return old;
  }
}
