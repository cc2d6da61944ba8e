package dev.latchkey.internal.heap;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The keys whose hash code too many others have. No multiplier separates those, so each gets a
 * random <b>salt</b> for its {@link KeyBits}. The salts are in a {@code ConcurrentHashMap}, whose
 * trees keep a flood of such keys logarithmic if they are {@link Comparable}.
 */
final class CrowdedKeys {
  /** Made on first need, since even an empty map would hash every key that misses once more. */
  private volatile @Nullable Map<Object, Integer> salts;

  /** Returns the key's salt, or 0. */
  int saltOf(Object key) {
    Map<Object, Integer> known = salts;
    return known == null || KeyBits.areWhole(key) ? 0 : known.getOrDefault(key, 0);
  }

  /** Returns a new salt for a key that is about to get a row. */
  int add(Object key) {
    int salt = ThreadLocalRandom.current().nextInt(KeyBits.LEAST_SALT, Integer.MAX_VALUE);
    salts().put(key, salt);
    return salt;
  }

  /** Forgets a key that has lost its row, if it had a salt. */
  void remove(Object key, long bits) {
    if (KeyBits.salt(bits) != 0) {
      try {
        salts().remove(key, KeyBits.salt(bits));
      } catch (RuntimeException keyThrew) {
        // The salt stays behind, and leads to no row.
      }
    }
  }

  private synchronized Map<Object, Integer> salts() {
    Map<Object, Integer> known = salts;
    if (known == null) {
      known = new ConcurrentHashMap<>();
      salts = known;
    }
    return known;
  }
}
