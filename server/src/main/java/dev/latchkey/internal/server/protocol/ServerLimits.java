package dev.latchkey.internal.server.protocol;

import java.util.OptionalLong;

/**
 * The sizes that a server was started with.
 *
 * @param threads the number of event loops
 * @param maxConnections how many clients are served at once
 * @param maxItemSize the most bytes in a value
 * @param fullAtBytes the size from which writes are refused, for a cache that has no limit itself
 */
public record ServerLimits(
    int threads, int maxConnections, int maxItemSize, OptionalLong fullAtBytes) {

  /** Creates limits under which no write is refused. */
  public ServerLimits(int threads, int maxConnections, int maxItemSize) {
    this(threads, maxConnections, maxItemSize, OptionalLong.empty());
  }
}
