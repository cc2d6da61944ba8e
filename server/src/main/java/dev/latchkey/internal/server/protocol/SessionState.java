package dev.latchkey.internal.server.protocol;

import static java.util.Objects.requireNonNullElse;

import dev.latchkey.internal.server.command.ItemLifetimes;
import dev.latchkey.internal.server.command.ItemResult;
import dev.latchkey.internal.server.command.ItemResult.Status;
import dev.latchkey.internal.server.protocol.ServerStats.Counter;
import dev.latchkey.locking.Versioned;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.time.Duration;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/** The state that one session's commands share, and the counting of their results. */
public final class SessionState {
  public final ServerContext context;
  public final ReplyBuffer replies;

  /** The memory of the current request, if it is large. */
  public final TransferBudget.Share inbound;

  /** Whether the current request asked for no reply, which covers its errors too. */
  public boolean noreply;

  /** Whether the connection ends after the current request. */
  public boolean closeAfterRequest;

  public boolean authenticated;

  /** Whether the connection ends now, as when the start of the next request cannot be found. */
  public boolean finished;

  /**
   * Whether the client would take an orderly close as the sign that it has been sent everything.
   * Until the session has finished, its connection must then end by a reset, whatever ends it.
   */
  public boolean closeMeansSuccess;

  /** Whether the next line follows a damaged storage command, and so may be more of its data. */
  public boolean mayBeInsideData;

  /** How many more bytes of a value there is memory ready for. */
  public int awaitedBytes;

  private final Object client;
  private final Counters.Tally tally;

  /**
   * Starts a session's state.
   *
   * @param client names the client in the log
   * @param disconnect closes the connection, from any thread and without waiting
   */
  public SessionState(ServerContext context, Object client, Runnable disconnect) {
    this.context = context;
    this.client = client;
    tally = context.stats.counters.openTally();
    Runnable onStalled =
        () -> {
          context.stats.counters.count(Counter.STALLED_CONNECTIONS);
          warn("stalled in a large transfer while others needed the memory. Closing it.", null);
          disconnect.run();
        };
    Runnable onValueLost =
        () -> {
          finished = true;
          onStalled.run();
        };
    replies =
        new ReplyBuffer(
            context.outbound.share(onStalled),
            /* cacheHasValues= */ !context.cacheMayBlock,
            onValueLost);
    inbound = context.inbound.share(onStalled);
    authenticated = context.credentials == null;
  }

  public void reply(String line) {
    if (!noreply) {
      replies.line(line);
    }
  }

  /** Logs a problem, which is a constant that completes a sentence about this client. */
  public void warn(String problem, @Nullable Throwable cause) {
    context.log.warn("Client " + client, problem, cause);
  }

  /**
   * Logs a failure of the cache, and returns what to tell the client. Only the cache's own messages
   * are passed on, since they never show a value.
   */
  public String report(RuntimeException failure) {
    warn("sent a command that the cache could not carry out.", failure);
    String message = failure instanceof CacheException ? failure.getMessage() : null;
    return requireNonNullElse(message, "see the server's log");
  }

  /**
   * Notes that a value is too large. Never throws, since the caller still has to skip the value.
   *
   * @param overwritten the key whose item the value would have replaced whatever it was, or null.
   *     That item is out of date, so it goes, as in memcached.
   */
  public void refuseValue(@Nullable Key overwritten) {
    count(Counter.STORE_TOO_LARGE);
    try {
      if (overwritten != null) {
        context.items.touch(overwritten, ItemLifetimes.AT_ONCE);
      }
    } catch (RuntimeException e) {
      context.log.warn("Key " + overwritten, "keeps an old value that could not be expired.", e);
    }
  }

  /** Lets the client in or not, and counts its attempt. */
  public void recordSignIn(boolean accepted) {
    authenticated = accepted;
    count(Counter.AUTH_CMDS);
    if (!accepted) {
      count(Counter.AUTH_ERRORS);
    }
  }

  public void count(Counter counter) {
    tally.add(counter, 1);
  }

  public void count(Counter counter, int amount) {
    tally.add(counter, amount);
  }

  /** Leaves what the session has counted to the server. */
  public void close() {
    tally.close();
  }

  public void countGet(boolean hit) {
    count(Counter.CMD_GET);
    count(hit ? Counter.GET_HITS : Counter.GET_MISSES);
  }

  public ItemResult countStore(ItemResult result, boolean compared) {
    count(Counter.CMD_SET);
    if (result.isDone()) {
      count(Counter.TOTAL_ITEMS);
    }
    if (compared) {
      switch (result.status()) {
        case DONE -> count(Counter.CAS_HITS);
        case NOT_FOUND -> count(Counter.CAS_MISSES);
        default -> count(Counter.CAS_BADVAL);
      }
    }
    return result;
  }

  public ItemResult countTouch(ItemResult result) {
    count(Counter.CMD_TOUCH);
    return count(result, Counter.TOUCH_HITS, Counter.TOUCH_MISSES);
  }

  /** Counts a read that found nothing, as a touch if it would have been one. */
  public void countMiss(boolean touches) {
    count(touches ? Counter.CMD_TOUCH : Counter.CMD_GET);
    count(touches ? Counter.TOUCH_MISSES : Counter.GET_MISSES);
  }

  /**
   * Counts a read that found an item, after setting its lifetime if there is one. Returns {@code
   * DONE}, {@code LOCKED}, or {@code EXISTS} if the item must be read again. Memory that was
   * reserved for the reply is kept only with {@code DONE}.
   */
  public Status completeHit(Key key, Versioned<Item> found, @Nullable Duration lifetime) {
    context.history.record(key, found.version(), /* fetched= */ true);
    if (lifetime == null) {
      countGet(/* hit= */ true);
      return Status.DONE;
    }
    ItemResult result = context.items.touch(key, found, lifetime);
    if (result.status() != Status.EXISTS) {
      countTouch(result);
    }
    if (!result.isDone()) {
      replies.releaseUnused();
    }
    return result.status();
  }

  public ItemResult countLock(ItemResult result) {
    if (result.status() != Status.LOCKED) {
      countGet(result.isDone());
    }
    return result;
  }

  public ItemResult countDelete(ItemResult result) {
    return count(result, Counter.DELETE_HITS, Counter.DELETE_MISSES);
  }

  public ItemResult countArithmetic(ItemResult result, boolean up) {
    return up
        ? count(result, Counter.INCR_HITS, Counter.INCR_MISSES)
        : count(result, Counter.DECR_HITS, Counter.DECR_MISSES);
  }

  private ItemResult count(ItemResult result, Counter hits, Counter misses) {
    if (result.isDone() || result.status() == Status.NOT_FOUND) {
      count(result.isDone() ? hits : misses);
    }
    return result;
  }
}
