package dev.latchkey.internal.heap.eviction;

/**
 * Remembers how often keys were used before they left the cache, in three bytes per entry of the
 * cache, which is room for one and a half times as many keys.
 *
 * <p>A key hashes to one word of four slots, youngest in the low bits. A slot is a 12-bit
 * fingerprint above a 4-bit frequency, and is free when the frequency is zero. About one unknown
 * key in a thousand is mistaken for another.
 */
final class FrequencyHistory {
  private static final int SLOT_BITS = 16;
  private static final int FREQUENCY = 0x000F;
  private static final int FINGERPRINT = 0xFFF0;
  private static final long ALL_FINGERPRINTS = 0xFFF0_FFF0_FFF0_FFF0L;
  private static final long ALL_HALVED_FREQUENCIES = 0x0007_0007_0007_0007L;

  /** At this pace the whole table is halved about once an epoch, as the residents are. */
  private static final int EVICTIONS_PER_HALVED_WORD = 27;

  /** A tiny cache gains much from remembering more keys than it holds. */
  private static final int MIN_WORDS = 64;

  private final long[] words;
  private int evictionsNotAged;
  private int nextToHalve;

  FrequencyHistory(int capacity) {
    words = new long[Math.max(MIN_WORDS, capacity / Long.BYTES * 3)];
  }

  /** Returns the frequency that the key left with, or zero, and forgets it. */
  int take(long hash) {
    int index = Hashes.index(hash, words.length);
    long word = words[index];
    for (int shift = 0; shift < Long.SIZE; shift += SLOT_BITS) {
      long slot = word >>> shift;
      if (((slot ^ hash) & FINGERPRINT) == 0) {
        words[index] = word & ~((long) FREQUENCY << shift);
        return (int) slot & FREQUENCY;
      }
    }
    return 0;
  }

  /** Loads the key's word, and returns some bits of it. */
  int prefetch(long hash) {
    return (int) words[Hashes.index(hash, words.length)];
  }

  /** Remembers a key, in place of the least frequent of its word, or the oldest such. */
  void put(long hash, int frequency) {
    if (frequency > 0) {
      int index = Hashes.index(hash, words.length);
      long word = words[index];
      int displaced = leastFrequentSlot(word);
      long younger = word & ~(-1L << displaced);
      long older = word & (-1L << displaced << SLOT_BITS);
      words[index] = older | (younger << SLOT_BITS) | (hash & FINGERPRINT) | frequency;
    }
  }

  /** Lets the time of this many evictions pass. */
  void age(int evictions) {
    evictionsNotAged += evictions;
    while (evictionsNotAged >= EVICTIONS_PER_HALVED_WORD) {
      evictionsNotAged -= EVICTIONS_PER_HALVED_WORD;
      halveNextWord();
    }
  }

  private static int leastFrequentSlot(long word) {
    int least = 0;
    for (int shift = SLOT_BITS; shift < Long.SIZE; shift += SLOT_BITS) {
      if (((word >>> shift) & FREQUENCY) <= ((word >>> least) & FREQUENCY)) {
        least = shift;
      }
    }
    return least;
  }

  private void halveNextWord() {
    long word = words[nextToHalve];
    words[nextToHalve] = (word & ALL_FINGERPRINTS) | ((word >>> 1) & ALL_HALVED_FREQUENCIES);
    nextToHalve = nextToHalve + 1 == words.length ? 0 : nextToHalve + 1;
  }
}
