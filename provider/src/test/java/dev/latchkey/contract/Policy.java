package dev.latchkey.contract;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import javax.cache.expiry.ExpiryPolicy;

/** An expiry policy that the provider cannot know the answers of. Null is forever, or no change. */
record Policy(Duration onCreation, Duration onAccess, Duration onUpdate) implements ExpiryPolicy {
  @Override
  public javax.cache.expiry.Duration getExpiryForCreation() {
    return onCreation == null ? javax.cache.expiry.Duration.ETERNAL : convert(onCreation);
  }

  @Override
  public javax.cache.expiry.Duration getExpiryForAccess() {
    return convert(onAccess);
  }

  @Override
  public javax.cache.expiry.Duration getExpiryForUpdate() {
    return convert(onUpdate);
  }

  static javax.cache.expiry.Duration convert(Duration time) {
    return time == null ? null : new javax.cache.expiry.Duration(MILLISECONDS, time.toMillis());
  }
}
