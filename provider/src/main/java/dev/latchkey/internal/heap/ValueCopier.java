package dev.latchkey.internal.heap;

import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.copy.Copier;
import dev.latchkey.internal.size.Sizer;
import dev.latchkey.store.Packed;
import org.jspecify.annotations.Nullable;

/** What stands between the caller's objects and the stored ones: a copy, or nothing. */
sealed class ValueCopier permits ValueEncoder {
  private final @Nullable Copier copier;
  private final Sizer keySizer = new Sizer();
  private final Sizer valueSizer = new Sizer();

  /** Whether a weight is of any use. One that comes with a copy is kept in any case. */
  private boolean weighing;

  /** An object that the store owns, and its estimated size, or 0 if that was of no use. */
  record Kept<T>(T object, int weight, ValueCopier copier) implements Packed<T> {
    @Override
    public T unpack() {
      return copier.handOut(object);
    }
  }

  ValueCopier(String cacheName, boolean byValue, boolean weighing, CopyPlans plans) {
    this.weighing = weighing;
    copier = byValue ? new Copier(cacheName, plans) : null;
  }

  boolean copies() {
    return copier != null;
  }

  /** Weighs from now on, since changes are going to be kept for someone. */
  void startWeighing() {
    weighing = true;
  }

  /** Returns the weight of a stored object, given the one that it was kept with. */
  int weigh(Object stored, int keptWeight) {
    return keptWeight == 0 && copier == null ? valueSizer.weigh(stored) : keptWeight;
  }

  <K> Kept<K> keepKey(K key) {
    return copier == null
        ? new Kept<>(key, weighing ? keySizer.weigh(key) : 0, this)
        : kept(copier.copyKey(key));
  }

  <V> Kept<V> keepValue(V value) {
    return copier == null
        ? new Kept<>(value, weighing ? valueSizer.weigh(value) : 0, this)
        : kept(copier.copyIn(value));
  }

  <K> K detachKey(K stored) {
    return copier == null ? stored : copier.copy(stored);
  }

  <T> T handOut(T stored) {
    return copier == null ? stored : copier.copyOut(stored);
  }

  @SuppressWarnings("unchecked") // A copy stands in for its original.
  private <T> Kept<T> kept(Copier.Copy copy) {
    return new Kept<>((T) copy.value(), copy.weight(), this);
  }
}
