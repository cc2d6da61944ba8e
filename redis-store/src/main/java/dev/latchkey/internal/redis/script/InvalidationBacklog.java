package dev.latchkey.internal.redis.script;

import static java.lang.System.Logger.Level.WARNING;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.internal.redis.client.NodeTasks;
import dev.latchkey.store.StoreUnavailableException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.CacheException;

/**
 * The invalidations that one manager owes its servers. A thread applies them as soon as it can,
 * since other JVMs read the same entries. A call that gets to such a key first applies them itself.
 *
 * <p>They belong to the manager, so they outlast a cache that is closed, and hold for one that is
 * opened under its name.
 */
public final class InvalidationBacklog implements AutoCloseable {
  /** Beyond this, the partition that owes the most forgets its keys, and owes everything. */
  static final long MOST_BYTES = 8 << 20;

  private static final System.Logger LOG = System.getLogger(InvalidationBacklog.class.getName());

  private record AddingAll(Keyspace keyspace, PartitionKeys partition) implements Runnable {
    @Override
    public void run() {
      keyspace.backlog.addAll(keyspace, partition);
    }
  }

  /** By prefix, only the partitions that owe something. It changes under this object's lock. */
  private final Map<ByteBuffer, PartitionBacklog> owing = new ConcurrentHashMap<>();

  private final NodeTasks background;
  private final long timeoutNanos;

  @GuardedBy("this")
  private long bytes;

  /** Sends nothing until something is owed. */
  public InvalidationBacklog(Duration timeout, NodeTasks background) {
    this.timeoutNanos = timeout.toNanos();
    this.background = background;
  }

  /** Makes a last try, for one timeout, and says what stays undone. */
  @Override
  public void close() {
    long deadline = System.nanoTime() + timeoutNanos;
    var caches = new TreeSet<String>();
    for (PartitionBacklog backlog : List.copyOf(owing.values())) {
      try {
        applyUntil(deadline, backlog, Keyspace.NO_KEY);
      } catch (CacheException e) {
        caches.add(backlog.keyspace.errors.cacheName());
      }
    }
    if (!caches.isEmpty()) {
      LOG.log(
          WARNING,
          "The cache manager closed before it could make up for writes that Redis missed. Clear"
              + " these caches, which may have outdated entries: "
              + caches);
    }
  }

  synchronized void add(Keyspace keyspace, PartitionKeys partition, byte[] key, byte[] classes) {
    PartitionBacklog backlog = backlogOf(keyspace, partition);
    bytes += backlog.add(key, classes);
    backlog.job.runWithin(0);
    while (bytes > MOST_BYTES) {
      bytes -=
          Collections.max(owing.values(), Comparator.comparingLong(PartitionBacklog::bytes))
              .addAll();
    }
  }

  synchronized void addAll(Keyspace keyspace, PartitionKeys partition) {
    PartitionBacklog backlog = backlogOf(keyspace, partition);
    bytes -= backlog.addAll();
    backlog.job.runWithin(0);
  }

  /** Owes the removal of a tag, or with {@link TagWalks#ANY_TAG} that of every tag. */
  synchronized void addTag(Keyspace keyspace, PartitionKeys partition, String tag) {
    PartitionBacklog backlog = backlogOf(keyspace, partition);
    backlog.addTag(tag);
    backlog.job.runWithin(0);
  }

  /** Returns an action that calls {@link #addAll}, and equals any other for that partition. */
  static Runnable addingAll(Keyspace keyspace, PartitionKeys partition) {
    return new AddingAll(keyspace, partition);
  }

  /**
   * Returns once nothing is owed for a key, or with {@link Keyspace#NO_KEY} for any of them.
   *
   * @throws CacheException if that cannot be brought about within the timeout
   */
  void applyBefore(PartitionKeys partition, byte[] key) {
    PartitionBacklog backlog = owing.isEmpty() ? null : owing.get(nameOf(partition));
    if (backlog != null) {
      applyUntil(System.nanoTime() + timeoutNanos, backlog, key);
    }
  }

  /** Returns whether anything may be owed to a partition. */
  boolean owes(PartitionKeys partition) {
    return !owing.isEmpty() && owing.containsKey(nameOf(partition));
  }

  private void applyUntil(long deadline, PartitionBacklog backlog, byte[] key) {
    while (backlog.owes(key)) {
      if (System.nanoTime() - deadline > 0) {
        throw new StoreUnavailableException(
            backlog.keyspace.subject
                + ": entries whose writes Redis missed are still being dropped. The request was"
                + " not carried out.",
            /* cause= */ null);
      }
      applyBatch(backlog, key);
    }
  }

  /** One batch at a time, so that no partition has to wait for a large one. */
  private long applySome(PartitionBacklog backlog) {
    applyBatch(backlog, Keyspace.NO_KEY);
    return backlog.owes(Keyspace.NO_KEY) ? 0 : NodeTasks.IDLE;
  }

  private void applyBatch(PartitionBacklog backlog, byte[] first) {
    backlog.applyBatch(
        first,
        // No release can name another's entries, and only a rolling deployment comes to this.
        () -> backlog.keyspace.partitions.forEach(each -> addAll(backlog.keyspace, each)));
    synchronized (this) {
      if (!backlog.owes(Keyspace.NO_KEY) && owing.remove(nameOf(backlog.partition), backlog)) {
        bytes -= backlog.bytes();
      }
    }
  }

  @GuardedBy("this")
  private PartitionBacklog backlogOf(Keyspace keyspace, PartitionKeys partition) {
    return owing.computeIfAbsent(
        nameOf(partition),
        name -> new PartitionBacklog(keyspace, partition, background, this::applySome));
  }

  private static ByteBuffer nameOf(PartitionKeys partition) {
    return ByteBuffer.wrap(partition.prefix);
  }
}
