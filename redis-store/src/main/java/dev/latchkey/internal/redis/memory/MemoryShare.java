package dev.latchkey.internal.redis.memory;

import dev.latchkey.internal.redis.script.ServerMemory;

/**
 * How much of a server's memory the evictable data of one namespace may take: four times what is
 * free. Alone it gets 80%, and it gives way as anything else grows, without anybody having to agree
 * on shares. These are Choudhury and Hahne's dynamic thresholds, from the buffers of switches.
 */
final class MemoryShare {
  private static final int TIMES_FREE = 4;

  /** A server that evicts can be kept full by others for good, so what is free says too little. */
  private static final int LEAST_PART_IF_EVICTING = 4;

  /** How many bytes a manager writes between two looks at the server's memory. */
  static final long LEAST_CREDIT = 32 << 10;

  private static final long MOST_CREDIT = 16 << 20;

  /** Other JVMs are using up the same room. */
  private static final int WRITERS_ASSUMED = 16;

  private MemoryShare() {}

  /** Returns how many of that many evictable bytes have to go. */
  static long excess(ServerMemory memory, long evictable) {
    if (memory.limit() == 0) {
      return 0;
    }
    long held = Math.min(evictable, memory.used());
    long free = memory.limit() - memory.used();
    long excess = (held - TIMES_FREE * free) / (TIMES_FREE + 1);
    long guaranteed =
        memory.eviction() == ServerMemory.Eviction.NONE
            ? 0
            : memory.limit() / LEAST_PART_IF_EVICTING;
    return Math.max(0, Math.min(excess, held - guaranteed));
  }

  /** Returns whether there would be an excess if all that the server has were evictable. */
  static boolean isCrowded(ServerMemory memory) {
    return excess(memory, memory.used()) > 0;
  }

  /** Returns how many bytes may be written before the next look. */
  static long credit(ServerMemory memory) {
    long untilCrowded = memory.limit() / (TIMES_FREE + 1) * TIMES_FREE - memory.used();
    return memory.limit() == 0
        ? MOST_CREDIT
        : Math.max(LEAST_CREDIT, Math.min(MOST_CREDIT, untilCrowded / WRITERS_ASSUMED));
  }
}
