package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.Receipt;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Write;

/**
 * Decides how each change to a cache outlasts a failover. What may not be lost waits for the
 * replicas. Any other write is acknowledged at once, and its entry is dropped if it may be lost.
 */
public final class FailoverGuard {
  private record OwingTag(Keyspace keyspace, PartitionKeys partition, String tag)
      implements Runnable {
    @Override
    public void run() {
      keyspace.backlog.addTag(keyspace, partition, tag);
    }
  }

  private final Keyspace keyspace;
  private final PendingInvalidations invalidations;
  private final boolean evictable;

  FailoverGuard(Keyspace keyspace, PendingInvalidations invalidations, boolean evictable) {
    this.keyspace = keyspace;
    this.invalidations = invalidations;
    this.evictable = evictable;
  }

  /** Follows up on the reply to a write that was made without a hold. */
  public void afterWrite(EncodedKey key, Write<?> write, KeyReply<?> reply) {
    if (write.intent() == Intent.COMPLETE_LOAD) {
      afterLoad(key, reply);
    } else {
      afterChange(key, write.token(), reply);
    }
  }

  /** Follows up on the reply to a load's write. One that stored nothing relies on nothing. */
  public void afterLoad(EncodedKey key, KeyReply<?> reply) {
    if (reply.status() == KeyReply.Status.DONE) {
      if (evictable) {
        dropIfLost(key, reply);
      } else {
        reply.receipt().awaitReplicas();
      }
    }
  }

  /**
   * Follows up on the reply to a put, a removal or a new lifetime.
   *
   * @param token that of the lock under which it was made, or 0
   */
  public void afterChange(EncodedKey key, long token, KeyReply<?> reply) {
    // A removal that finds nothing relies on an earlier one, which the replicas may lack too.
    switch (reply.status()) {
      case DONE, NO_EFFECT, CANCELLED -> {
        if (token != 0 || !evictable) {
          reply.receipt().awaitReplicas();
        } else {
          dropIfLost(key, reply);
          awaitReplicasIfKeptNear(keyspace, key.partition, reply.receipt());
        }
      }
      case UNMET, UNCHECKED -> afterUnmet(key, reply);
      default -> {}
    }
  }

  /** Follows up on a request that changed nothing, but told of the entry as a read does. */
  public void afterUnmet(EncodedKey key, KeyReply<?> reply) {
    if (keyspace.nearGates.of(key.partition).isInUse()) {
      reply.receipt().confirmPrimary();
    }
  }

  /** Returns whether what a call that begins now is shown has to be confirmed by the replicas. */
  public boolean doubtsReads(EncodedKey key) {
    return keyspace.nearGates.of(key.partition).session().lacksLease();
  }

  /** Follows up on a change to any number of a partition's entries. */
  public void afterBulkChange(PartitionKeys partition, Receipt receipt) {
    if (evictable) {
      receipt.ifLost(InvalidationBacklog.addingAll(keyspace, partition));
      awaitReplicasIfKeptNear(keyspace, partition, receipt);
    } else {
      receipt.awaitReplicas();
    }
  }

  /** Follows up on a step of a removal by tag, also in a cache that is not open here. */
  static void afterTagRemoval(
      Keyspace keyspace, PartitionKeys partition, String tag, boolean evictable, Receipt receipt) {
    if (evictable) {
      receipt.ifLost(
          tag.length(),
          new OwingTag(keyspace, partition, tag),
          new OwingTag(keyspace, partition, TagWalks.ANY_TAG));
      awaitReplicasIfKeptNear(keyspace, partition, receipt);
    } else {
      receipt.awaitReplicas();
    }
  }

  /** A near cache promises that no JVM reads the older value, not even from a promoted replica. */
  private static void awaitReplicasIfKeptNear(
      Keyspace keyspace, PartitionKeys partition, Receipt receipt) {
    if (keyspace.nearGates.of(partition).isInUse()) {
      receipt.awaitReplicas();
    }
  }

  private void dropIfLost(EncodedKey key, KeyReply<?> reply) {
    keyspace.highestIssued.accumulateAndGet(key.partition.number, reply.version(), Math::max);
    Runnable all = InvalidationBacklog.addingAll(keyspace, key.partition);
    reply.receipt().ifLost(key.bytes.length, () -> invalidations.add(key), all);
  }
}
