package dev.latchkey.internal.heap;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import java.util.ArrayList;
import java.util.List;
import javax.cache.CacheManager;

/** Feeds a default cache many times the heap, in values that take 50 times what they seem to. */
final class Underestimates {
  private Underestimates() {}

  public static void main(String[] arguments) {
    var settings = new LatchkeyConfiguration<Integer, List<Integer>>().setStoreByValue(false);
    try (CacheManager manager = Fixtures.manager()) {
      var cache = LockingCache.of(manager.createCache("c", settings));
      long puts = 5 * Runtime.getRuntime().maxMemory() / 10_000;
      for (int key = 0; key < puts; key++) {
        List<Integer> roomy = new ArrayList<>(2500);
        roomy.add(key);
        cache.put(key, roomy);
      }
      System.out.println(cache.estimatedSize() > 0 ? "survived" : "kept nothing");
    }
  }
}
