package dev.latchkey.contract;

import org.junit.jupiter.api.Nested;

/**
 * What every store must do, tested through the public API. To run it against a store, depend on the
 * provider's test-jar and on Mockito, and extend this class.
 */
public abstract class StoreContract {
  /** Returns a fixture for one test, which closes it. */
  protected abstract StoreFixture newFixture();

  @Nested
  class CombinedExpiry extends CombinedExpiryContract {}

  @Nested
  class KeptLifetime extends KeptLifetimeContract {}

  @Nested
  class LockedKeys extends LockedKeysContract {}

  @Nested
  class Versions extends VersionsContract {}
}
