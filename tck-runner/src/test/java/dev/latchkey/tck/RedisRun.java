package dev.latchkey.tck;

import dev.latchkey.redis.testing.RedisServer;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.launcher.PostDiscoveryFilter;

/**
 * With {@code tck.redis}, points the TCK at a Redis server of its own. Without that program it
 * leaves every test out, and {@link TestCountTest} says so.
 */
public final class RedisRun implements PostDiscoveryFilter {
  private final boolean wanted = Boolean.getBoolean("tck.redis");
  private final boolean possible = wanted && RedisServer.isInstalled();

  /** For {@link java.util.ServiceLoader}. */
  public RedisRun() {
    if (possible) {
      System.setProperty("latchkey.store", RedisServer.shared().address());
    }
  }

  @Override
  public FilterResult apply(TestDescriptor test) {
    return FilterResult.includedIf(possible || !wanted);
  }
}
