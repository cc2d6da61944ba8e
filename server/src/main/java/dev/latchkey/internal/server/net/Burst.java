package dev.latchkey.internal.server.net;

import dev.latchkey.Prefetcher;
import dev.latchkey.server.item.Key;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * What an event loop does once it has read from every socket that is ready: it serves all the small
 * requests, and then sends all the replies.
 *
 * <p>Serving them together lets the cache fetch their items from memory at the same time, where one
 * after another they would each wait for it. Sending them together wakes a client with many
 * connections once for them all. A lone request waits for neither.
 */
final class Burst implements Runnable {
  /** About as many misses as a processor can wait for at once. */
  private static final int MOST_SERVED_TOGETHER = 16;

  private static final FastThreadLocal<@Nullable Burst> OF_LOOP = new FastThreadLocal<>();

  private final Queue<ClientConnection> unserved = new ArrayDeque<>();
  private final Queue<ClientConnection> unflushed = new ArrayDeque<>();
  private final EventLoop loop;
  private final Prefetcher cache;
  private boolean scheduled;

  private Burst(EventLoop loop, Prefetcher cache) {
    this.loop = loop;
    this.cache = cache;
  }

  /** Returns the one of the loop that calls this, which serves that cache and no other. */
  static Burst of(EventLoop loop, Prefetcher cache) {
    Burst burst = OF_LOOP.get();
    if (burst == null) {
      burst = new Burst(loop, cache);
      OF_LOOP.set(burst);
    }
    return burst;
  }

  void serveSoon(ClientConnection connection) {
    unserved.add(connection);
    if (unserved.size() == MOST_SERVED_TOGETHER) {
      serve();
    }
    schedule();
  }

  void flushSoon(ClientConnection connection) {
    unflushed.add(connection);
    schedule();
  }

  @Override
  public void run() {
    try {
      serve();
      for (ClientConnection next; (next = unflushed.poll()) != null; ) {
        next.flush();
      }
    } finally {
      scheduled = false;
      if (!unserved.isEmpty() || !unflushed.isEmpty()) {
        schedule();
      }
    }
  }

  private void serve() {
    if (unserved.size() > 1) {
      List<Key> keys = new ArrayList<>(unserved.size());
      unserved.forEach(connection -> connection.guessKey(keys));
      cache.prefetch(keys);
    }
    for (ClientConnection next; (next = unserved.poll()) != null; ) {
      next.serve();
    }
  }

  private void schedule() {
    if (!scheduled) {
      scheduled = true;
      loop.execute(this);
    }
  }
}
