package dev.latchkey.integration;

import dev.latchkey.redis.testing.RedisServer;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** In the run on Redis, skips every class if there is no server to start, or in CI fails it. */
public final class NeedsRedis implements BeforeAllCallback {
  @Override
  public void beforeAll(ExtensionContext context) {
    RedisServer.assumeInstalled();
  }
}
