package dev.latchkey;

import java.io.IOException;

/**
 * Turns one cache's keys or values into bytes and back, in place of the encoding of a store that
 * keeps bytes. The heap store uses a codec only for values, and only with {@link
 * LatchkeyConfiguration#setStoreEncoded}. It then keeps the very array that {@link #encode} returns
 * and passes it to {@link #decode}, so nothing may change that array.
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
