package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The view {@code keepingTimeToLive} updates an entry without moving its deadline. */
abstract class KeptLifetimeContract extends Topic {
  @OnEveryRoute
  void onlyTheWriteThatCreatesAnEntrySetsItsDeadline(Route route) throws InterruptedException {
    var cache = cache(route);
    cache.withTimeToLive(LONG).keepingTimeToLive().put("k", "first");
    Instant deadline = cache.getVersioned("k").expiresAt();
    var keeping = cache.withTimeToLive(LONG.multipliedBy(2)).keepingTimeToLive();

    keeping.put("k", "second");
    keeping.replaceIfVersion("k", cache.getVersioned("k").version(), "third");
    keeping.putAndUnlock("k", "last", lock(cache, "k"));

    assertThat(cache.get("k")).isEqualTo("last");
    assertThat(cache.getVersioned("k").expiresAt()).isNotNull().isEqualTo(deadline);
  }

  @Test
  void thePolicyDecidesOnCreationButNotOnUpdate() {
    var builtIn = cache(strings().setExpireAfterWrite(LONG));
    var custom = cache(strings().setExpiryPolicyFactory(() -> new Policy(LONG, null, LONG)));

    for (var cache : List.of(builtIn, custom)) {
      cache.keepingTimeToLive().put("k", "created");
      assertThat(cache.getVersioned("k").expiresAt()).isNotNull();
      cache.touch("k", LONG.multipliedBy(2));
      Instant deadline = cache.getVersioned("k").expiresAt();

      cache.keepingTimeToLive().put("k", "updated");

      assertThat(cache.getVersioned("k").expiresAt()).isEqualTo(deadline);
    }
  }
}
