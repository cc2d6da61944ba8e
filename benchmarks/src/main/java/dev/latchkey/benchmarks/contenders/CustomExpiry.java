package dev.latchkey.benchmarks.contenders;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import javax.cache.expiry.Duration;
import javax.cache.expiry.ExpiryPolicy;
import org.jspecify.annotations.Nullable;

/** A policy that no provider knows, and so must ask on every write and every hit. */
final class CustomExpiry implements ExpiryPolicy {
  private final Duration lifetime;

  CustomExpiry(java.time.Duration lifetime) {
    this.lifetime = new Duration(MILLISECONDS, lifetime.toMillis());
  }

  @Override
  public Duration getExpiryForCreation() {
    return lifetime;
  }

  @Override
  public @Nullable Duration getExpiryForAccess() {
    return null;
  }

  @Override
  public Duration getExpiryForUpdate() {
    return lifetime;
  }
}
