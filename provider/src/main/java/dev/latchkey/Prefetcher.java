package dev.latchkey;

import java.util.List;

/**
 * Takes notice of keys that are about to be used one by one. Any Latchkey cache unwraps to this.
 *
 * <p>In a large heap cache, most of a lookup's time is spent waiting for main memory. Given a dozen
 * keys at once, the processor waits for them all together, and the calls that follow find what they
 * need in its own cache.
 */
public interface Prefetcher {
  /** Is only a hint: it loads, counts and changes nothing, and a shared store ignores it. */
  void prefetch(List<?> keys);
}
