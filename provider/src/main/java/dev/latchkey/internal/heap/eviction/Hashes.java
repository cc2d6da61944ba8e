package dev.latchkey.internal.heap.eviction;

/** Turns a key's hash code into 64 bits: the upper half picks a slot, and the lower identifies. */
final class Hashes {
  private Hashes() {}

  static long spread(int keyHash) {
    long mixed = keyHash * 0x9E37_79B9_7F4A_7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8_FEB8_6659_FD93L;
    return mixed ^ (mixed >>> 32);
  }

  /** Maps a spread hash to an index below {@code length}. */
  static int index(long hash, int length) {
    return (int) (((hash >>> 32) * length) >>> 32);
  }
}
