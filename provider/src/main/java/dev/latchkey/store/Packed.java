package dev.latchkey.store;

/**
 * A value in the form that a store keeps. It never changes, and costs nothing until it is unpacked.
 *
 * @param <V> the type of the value
 */
public interface Packed<V> {

  /** Returns the value. When storing by value, each call gives a copy of its own. */
  V unpack();

  /** Returns the estimated bytes of heap that keeping this object retains. */
  int weight();
}
