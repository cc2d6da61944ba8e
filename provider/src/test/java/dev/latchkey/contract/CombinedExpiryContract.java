package dev.latchkey.contract;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** With expiry both after write and after access, an entry ends at whichever comes first. */
abstract class CombinedExpiryContract extends Topic {
  @Test
  void readsExtendAnEntryOnlyUpToItsExpiryAfterWrite() throws InterruptedException {
    var cache = cache(strings().setExpireAfterWrite(units(5)).setExpireAfterAccess(units(3)));
    cache.put("idle", "v");
    cache.put("read", "v");
    cache.put("rewritten", "v");

    pass(2);
    assertThat(cache.get("read")).isEqualTo("v");
    cache.put("rewritten", "w");
    pass(2);
    assertThat(cache.get("read")).isEqualTo("v");
    assertThat(cache.get("rewritten")).isEqualTo("w");
    assertThat(cache.get("idle")).isNull();

    pass(1);
    assertThat(cache.get("read")).isNull();
    assertThat(cache.get("rewritten")).isEqualTo("w");
  }
}
