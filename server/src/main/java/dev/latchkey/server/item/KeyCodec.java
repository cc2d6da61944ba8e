package dev.latchkey.server.item;

import dev.latchkey.Codec;

/** Stores a key as its own bytes. */
public final class KeyCodec implements Codec<Key> {
  @Override
  public byte[] encode(Key key) {
    return key.bytes();
  }

  @Override
  public Key decode(byte[] bytes) {
    return Key.of(bytes);
  }
}
