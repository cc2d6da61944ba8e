package dev.latchkey.internal.server.protocol;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the memory that large values and long lines take while they travel, over all connections.
 *
 * <p>A transfer takes memory as it needs it, and waits when there is none. One at a time may go
 * beyond the limit, so transfers that each have half of what they need cannot deadlock. When memory
 * is short, a client that has stopped sending or reading in the middle of its transfer loses its
 * share, and its connection. Small transfers, which is nearly all of them, never come here.
 */
public final class TransferBudget {
  /** The most bytes that a transfer can have without a share. */
  public static final int SMALL_BYTES = 16 * 1024;

  /** A client has stalled if it moved less than {@link #SMALL_BYTES} bytes in this time. */
  static final long STALL_NANOS = SECONDS.toNanos(3);

  private static final long USUAL_LIMIT_BYTES = 32 << 20;

  @GuardedBy("this")
  private final Set<Share> holders = new LinkedHashSet<>();

  private final long limit;
  private final LongSupplier nanoTime;

  @GuardedBy("this")
  private long used;

  /** The share that may go beyond the limit until it is released. */
  @GuardedBy("this")
  private @Nullable Share overdrawer;

  TransferBudget(long limit, LongSupplier nanoTime) {
    this.limit = limit;
    this.nanoTime = nanoTime;
  }

  /** Returns a budget for one direction, out of the heap that a cache of that size leaves. */
  static TransferBudget besides(long cacheBytes) {
    long heap = Runtime.getRuntime().maxMemory();
    long limit = Math.min((heap - cacheBytes) / 4, USUAL_LIMIT_BYTES + heap / 32);
    return new TransferBudget(limit, System::nanoTime);
  }

  /** Returns an empty share. If it is ever revoked, {@code onStalled} runs on some other thread. */
  Share share(Runnable onStalled) {
    return new Share(onStalled);
  }

  /** Returns whether that many more bytes fit, once stalled clients have given way. */
  @GuardedBy("this")
  private boolean makeRoom(long bytes, long now) {
    for (Iterator<Share> each = holders.iterator(); used + bytes > limit && each.hasNext(); ) {
      Share share = each.next();
      if (!share.pinned && now - share.lastProgress > STALL_NANOS) {
        each.remove();
        giveBack(share);
        share.onStalled.run();
      }
    }
    return used + bytes <= limit;
  }

  @GuardedBy("this")
  private void giveBack(Share share) {
    used -= share.held;
    overdrawer = overdrawer == share ? null : overdrawer;
  }

  /** One session's part. Only that session calls it. */
  public final class Share {
    private final Runnable onStalled;
    private long held;
    private long sinceProgress;
    private volatile long lastProgress;
    private volatile boolean pinned;

    private Share(Runnable onStalled) {
      this.onStalled = onStalled;
    }

    /** Takes that many more bytes if it may, and returns whether it did. */
    public boolean tryTake(long bytes) {
      synchronized (TransferBudget.this) {
        if (held != 0 && !holders.contains(this)) {
          return false; // It was revoked, and its connection is closing.
        }
        lastProgress = nanoTime.getAsLong(); // A client that waits for us has not stalled.
        if (!makeRoom(bytes, lastProgress)) {
          if (overdrawer != null && overdrawer != this) {
            return false;
          }
          overdrawer = this;
        }
        take(bytes);
        return true;
      }
    }

    /** Returns whether the budget is within its limit, once stalled clients have given way. */
    boolean hasRoom() {
      synchronized (TransferBudget.this) {
        return makeRoom(0, nanoTime.getAsLong());
      }
    }

    /** Takes that many bytes, fit or not, for what is in memory already and cannot be put back. */
    void take(long bytes) {
      synchronized (TransferBudget.this) {
        if (held == 0 && bytes > 0) {
          lastProgress = nanoTime.getAsLong();
          holders.add(this);
        }
        held += bytes;
        used += holders.contains(this) ? bytes : 0;
      }
    }

    boolean isEmpty() {
      return held == 0;
    }

    /** Notes that the client sent or received that many bytes. */
    public void moved(int bytes) {
      if (held != 0 && (sinceProgress += bytes) >= SMALL_BYTES) {
        sinceProgress = 0;
        lastProgress = nanoTime.getAsLong();
      }
    }

    /** Exempts the share from being revoked: all has arrived, so any delay now is the cache's. */
    void pin() {
      if (held != 0) {
        pinned = true;
      }
    }

    public void release() {
      if (held != 0) {
        synchronized (TransferBudget.this) {
          if (holders.remove(this)) {
            giveBack(this);
          }
          held = 0;
          pinned = false;
        }
      }
    }
  }
}
