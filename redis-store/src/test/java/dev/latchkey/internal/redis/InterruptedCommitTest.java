package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockLostException;
import dev.latchkey.locking.LockedEntries;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.CacheException;
import javax.cache.expiry.ExpiryPolicy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Redis loses holds of a {@code putAllAndUnlock}, as in a failover or a long pause. */
class InterruptedCommitTest extends Managers {
  private static final Map<String, String> VALUES = Map.of("a", "1", "b", "2", "c", "3");

  private final RedisServer redis = RedisServer.shared();
  private final Properties properties = redis.properties();
  private final ExpiryPolicy policy = mock();
  private final LockingCache<String, String> cache =
      cache(
          properties,
          new LatchkeyConfiguration<String, String>().setExpiryPolicyFactory(() -> policy));

  @ParameterizedTest
  @CsvSource({"1, a", "1, b", "1, abc", "2, bc"})
  void everythingIsWrittenIfTheLocksHaveLasted(int write, String keys) throws Exception {
    var locked = lockAll();
    before(write, () -> loseHolds(keys));

    locked.putAllAndUnlock(VALUES);

    assertThat(cache.getAll(VALUES.keySet())).isEqualTo(VALUES);
    assertThat(cache.locks(10)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"a, a", "ac, c"})
  void nothingIsWrittenIfALockHasGoneBeforeTheFirstWrite(String keys, String broken)
      throws Exception {
    var locked = lockAll();
    before(1, () -> loseHoldsAndLock(keys, locked, broken));

    assertThatThrownBy(() -> locked.putAllAndUnlock(VALUES)).isInstanceOf(LockLostException.class);

    assertThat(cache.getAll(VALUES.keySet())).isEmpty();
  }

  @Test
  void aCommitThatIsHalfDoneDoesNotClaimToHaveWrittenNothing() throws Exception {
    var locked = lockAll();
    before(2, () -> loseHoldsAndLock("b", locked, "b"));

    assertThatThrownBy(() -> locked.putAllAndUnlock(VALUES))
        .isInstanceOf(CacheException.class)
        .isNotInstanceOf(LockLostException.class)
        .hasMessageContaining("'b'");

    assertThat(cache.getAll(VALUES.keySet())).containsOnlyKeys("a", "c");
  }

  private LockedEntries<String, String> lockAll() throws InterruptedException {
    return cache.lockAll(VALUES.keySet(), LONG, Duration.ZERO);
  }

  /** The expiry policy is the only code of the user's between the check and a write. */
  private void before(int write, Runnable fault) {
    AtomicInteger writes = new AtomicInteger();
    when(policy.getExpiryForCreation())
        .thenAnswer(
            call -> {
              if (writes.incrementAndGet() == write) {
                fault.run();
              }
              return javax.cache.expiry.Duration.ETERNAL;
            });
  }

  private void loseHoldsAndLock(String keys, LockedEntries<String, String> locked, String broken) {
    loseHolds(keys);
    cache.breakLock(broken, locked.get(broken).handle().fencingToken());
  }

  /** Each letter is a key. */
  private void loseHolds(String keys) {
    String lose =
        """
        for key in string.gmatch(ARGV[2], '.') do
          local claim = cmsgpack.unpack(redis.call('HGET', ARGV[1], 'c:S' .. key))
          claim.holdEnds = 1
          redis.call('HSET', ARGV[1], 'c:S' .. key, cmsgpack.pack(claim))
        end
        """;
    redis.cli("EVAL", lose, 0, prefix(properties) + "state", keys);
  }
}
