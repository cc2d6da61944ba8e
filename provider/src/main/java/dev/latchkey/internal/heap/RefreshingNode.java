package dev.latchkey.internal.heap;

import dev.latchkey.store.Expiry;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** The node of a cache with {@code refresh-after-write}. */
sealed class RefreshingNode<K, V> extends CappedNode<K, V> permits TaggedNode {
  private static final int MOST_TRIES = 15;
  private static final VarHandle NEXT_RELOAD;

  static {
    try {
      NEXT_RELOAD =
          MethodHandles.lookup().findVarHandle(RefreshingNode.class, "nextReload", long.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("RefreshingNode.nextReload", e);
    }
  }

  /**
   * The time from which a reload may begin, with the number of tries so far in its lowest four
   * bits. Being one word, it is reset by a write and claimed by a reader without the latch.
   */
  volatile long nextReload = Expiry.NEVER;

  RefreshingNode(K key, int hash, int keyWeight) {
    super(key, hash, keyWeight);
  }

  /** A reload that has begun can only postpone the old node's next one, so this one's is due. */
  @Override
  final void succeed(Node<K, V> old) {
    super.succeed(old);
    if (old instanceof RefreshingNode<K, V> refreshing) {
      long word = refreshing.nextReload;
      nextReload = triesIn(word) == 0 ? word : triesIn(word);
    }
  }

  /** Returns the word for a reload that may begin {@code span} after {@code now}. */
  static long nextReload(long now, long span, int tries) {
    return (Expiry.deadline(now, span) & ~MOST_TRIES) | Math.min(tries, MOST_TRIES);
  }

  /** Starts the wait for the next reload anew, if the node is of this kind. */
  static void restart(Node<?, ?> node, long now, long refreshAfter) {
    if (node instanceof RefreshingNode<?, ?> refreshing) {
      refreshing.nextReload = nextReload(now, refreshAfter, /* tries= */ 0);
    }
  }

  static int triesIn(long nextReload) {
    return (int) (nextReload & MOST_TRIES);
  }

  static boolean hasCome(long nextReload, long now) {
    return (nextReload & ~MOST_TRIES) <= now;
  }

  boolean replaceNextReload(long expected, long replacement) {
    return NEXT_RELOAD.compareAndSet(this, expected, replacement);
  }
}
