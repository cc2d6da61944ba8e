package dev.latchkey;

import java.io.IOException;

/**
 * Turns one cache's keys or values into bytes and back, in place of the encoding of a store that
 * keeps bytes. The heap store keeps objects, and never uses a codec.
 *
 * <p>A codec must be thread-safe. One for keys must give equal keys equal bytes in every JVM, and
 * unequal keys different bytes.
 *
 * @param <T> the type of keys or values
 * @see LatchkeyConfiguration#setKeyCodecFactory
 * @see LatchkeyConfiguration#setValueCodecFactory
 */
public interface Codec<T> {
  /** Returns the bytes to store for an object, which is never null. */
  byte[] encode(T object) throws IOException;

  /**
   * Returns the object, never null, that the bytes stand for. They come from the server, so they
   * may be corrupt or from another version of the application: throw rather than guess.
   */
  T decode(byte[] bytes) throws IOException;
}
