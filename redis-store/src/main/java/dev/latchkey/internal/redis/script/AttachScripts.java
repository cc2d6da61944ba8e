package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.PendingReply;
import java.util.Iterator;
import java.util.List;

/** Opens a cache's partitions, in as many steps of {@code attach.lua} as that takes. */
public final class AttachScripts {
  /** For whom {@code attach.lua} opens a partition. */
  enum Opener {
    EVICTS,
    KEEPS,
    /** A call has met the first format, and knows nothing of the cache's settings. */
    CONVERTS
  }

  private record AttachStep(long created, boolean more) {}

  private final Keyspace keyspace;

  AttachScripts(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  /**
   * Creates the partitions that are new, and converts those in the first format. For a cache that
   * is not evictable, it also protects the entries that were written otherwise.
   *
   * @param afterOutage if so, a partition of which there is no trace may be one that was lost
   */
  public void attach(boolean afterOutage, boolean evictable) {
    List<Long> created = attach(keyspace.partitions, evictable ? Opener.EVICTS : Opener.KEEPS);
    if (!afterOutage) {
      keyspace.partitions.forEach(
          partition -> keyspace.watchTimes.created(partition, created.get(partition.number)));
    }
  }

  /** Converts a partition that a call has found in the first format. */
  void convert(PartitionKeys partition) {
    attach(List.of(partition), Opener.CONVERTS);
  }

  /** Opens some partitions side by side. Returns when each was created, or 0 if it was there. */
  private List<Long> attach(List<PartitionKeys> some, Opener opener) {
    List<AttachStep> first = attachStep(some, opener);
    List<PartitionKeys> unfinished = some;
    for (List<AttachStep> steps = first; !steps.isEmpty(); steps = attachStep(unfinished, opener)) {
      Iterator<AttachStep> each = steps.iterator();
      unfinished = unfinished.stream().filter(partition -> each.next().more()).toList();
    }
    return first.stream().map(AttachStep::created).toList();
  }

  @SuppressWarnings("EnumOrdinal") // LuaScript gives Lua the same numbers.
  private List<AttachStep> attachStep(List<PartitionKeys> some, Opener opener) {
    return PendingReply.awaitAll(
        some.stream()
            .map(
                partition ->
                    keyspace.send(LuaScript.ATTACH, partition, Keyspace.NO_KEY, opener.ordinal()))
            .map(step -> step.map(reply -> new AttachStep(reply.number(), reply.number() != 0)))
            .toList());
  }
}
