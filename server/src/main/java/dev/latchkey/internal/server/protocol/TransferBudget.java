package dev.latchkey.internal.server.protocol;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * Bounds the memory that large values and long lines take while they travel, over all connections.
 *
 * <p>A transfer asks for all that it needs at once, and waits until it fits, so transfers cannot
 * deadlock with half of what each needs. When one is waiting, a client that has stopped sending or
 * reading in the middle of its own loses its share, and its connection. Small transfers, which is
 * nearly all of them, never come here.
 */
public final class TransferBudget {
  /** The most bytes that a transfer can have without a share. */
  public static final int SMALL_BYTES = 16 * 1024;

  /** A client has stalled if it moved less than {@link #SMALL_BYTES} bytes in this time. */
  static final long STALL_NANOS = SECONDS.toNanos(3);

  @GuardedBy("this")
  private final Set<Share> holders = new LinkedHashSet<>();

  private final long limit;
  private final LongSupplier nanoTime;

  @GuardedBy("this")
  private long used;

  TransferBudget(long limit, LongSupplier nanoTime) {
    this.limit = limit;
    this.nanoTime = nanoTime;
  }

  static TransferBudget ofThisHeap() {
    return new TransferBudget(Runtime.getRuntime().maxMemory() / 32, System::nanoTime);
  }

  /** Returns an empty share. If it is ever revoked, {@code onStalled} runs on some other thread. */
  Share share(Runnable onStalled) {
    return new Share(onStalled);
  }

  /** A transfer that is larger than the whole budget fits while there is no other. */
  @GuardedBy("this")
  private boolean fits(long bytes) {
    return used == 0 || used + bytes <= limit;
  }

  @GuardedBy("this")
  private boolean makeRoom(long bytes) {
    long now = nanoTime.getAsLong();
    for (Iterator<Share> each = holders.iterator(); !fits(bytes) && each.hasNext(); ) {
      Share share = each.next();
      if (!share.pinned && now - share.lastProgress > STALL_NANOS) {
        each.remove();
        used -= share.held;
        share.onStalled.run();
      }
    }
    return fits(bytes);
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

    /** Takes that many bytes if they fit, and returns whether it did. */
    public boolean tryTake(long bytes) {
      synchronized (TransferBudget.this) {
        boolean fits = makeRoom(bytes);
        if (fits) {
          take(bytes);
        }
        return fits;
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
          used -= holders.remove(this) ? held : 0;
          held = 0;
          pinned = false;
        }
      }
    }
  }
}
