package dev.latchkey.store;

import java.util.Map;
import java.util.concurrent.Executor;

/**
 * What a cache manager gives its backend.
 *
 * @param location the value of {@code latchkey.store}, which may hold a password
 * @param options the manager's other store settings, by their names after {@code latchkey.}
 * @param memoryBudget the bytes of heap that caches without a limit of their own share
 * @param classLoader the manager's class loader
 * @param threads runs each task at once on a daemon thread, which is interrupted when the manager
 *     closes
 */
public record BackendContext(
    String location,
    Map<String, String> options,
    long memoryBudget,
    ClassLoader classLoader,
    Executor threads) {

  /** Leaves out the location, and with it any password. */
  @Override
  public String toString() {
    return "BackendContext";
  }
}
