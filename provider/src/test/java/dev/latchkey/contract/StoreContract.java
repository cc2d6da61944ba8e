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
  class Atomicity extends AtomicityContract {}

  @Nested
  class Claims extends ClaimsContract {}

  @Nested
  class CombinedExpiry extends CombinedExpiryContract {}

  @Nested
  class ExtensionCalls extends ExtensionCallsContract {}

  @Nested
  class FeedChanges extends FeedChangesContract {}

  @Nested
  class FeedMirror extends FeedMirrorContract {}

  @Nested
  class FeedReading extends FeedReadingContract {}

  @Nested
  class FeedSnapshots extends FeedSnapshotsContract {}

  @Nested
  class Invalidation extends InvalidationContract {}

  @Nested
  class KeepingAlive extends KeepAliveContract {}

  @Nested
  class KeptLifetime extends KeptLifetimeContract {}

  @Nested
  class Leases extends LeasesContract {}

  @Nested
  class Listeners extends ListenersContract {}

  @Nested
  class LockAll extends LockAllContract {}

  @Nested
  class LockLists extends LockListsContract {}

  @Nested
  class LockWaiters extends LockWaitersContract {}

  @Nested
  class LockHandles extends LockHandlesContract {}

  @Nested
  class LockedKeys extends LockedKeysContract {}

  @Nested
  class Loads extends LoadsContract {}

  @Nested
  class Methods extends MethodsContract {}

  @Nested
  class Recovery extends RecoveryContract {}

  @Nested
  class Refresh extends RefreshContract {}

  @Nested
  class SlowListeners extends SlowListenersContract {}

  @Nested
  class TaggedLoads extends TaggedLoadsContract {}

  @Nested
  class Tags extends TagsContract {}

  @Nested
  class TimeToLive extends TimeToLiveContract {}

  @Nested
  class UserCode extends UserCodeContract {}

  @Nested
  class Versions extends VersionsContract {}
}
