package dev.latchkey.internal.redis.script;

/** Makes room on the servers for what a cache writes. */
public interface Room {
  /** Notes that a server has taken that many bytes. The caller may have to evict some for it. */
  void took(Keyspace cache, PartitionKeys partition, long bytes);

  /**
   * Frees memory after a full server has refused a write, and returns whether to send it again.
   *
   * @param sentAt when the write was sent, by {@link System#nanoTime}
   */
  boolean make(Keyspace cache, PartitionKeys partition, long bytes, long sentAt);
}
