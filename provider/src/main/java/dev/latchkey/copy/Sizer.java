package dev.latchkey.copy;

/** Estimates the heap bytes of keys and values that are stored by reference. */
public final class Sizer {
  public Sizer() {}

  /** Returns the estimated heap bytes of {@code value}. */
  public int weigh(Object value) {
    if (value instanceof String text) {
      return 40 + text.length();
    } else if (value instanceof byte[] bytes) {
      return 16 + bytes.length;
    }
    return value instanceof Number ? 24 : 256;
  }
}
