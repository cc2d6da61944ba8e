package dev.latchkey.internal.redis;

import java.util.Properties;

/** The whole suite again, with a near cache in front of Redis. */
class NearStoreContractTest extends RedisStoreContractTest {
  @Override
  Properties properties() {
    return Managers.with(super.properties(), "defaults.near-cache", "true");
  }
}
