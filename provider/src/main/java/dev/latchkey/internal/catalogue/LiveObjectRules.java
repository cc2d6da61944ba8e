package dev.latchkey.internal.catalogue;

import static dev.latchkey.internal.catalogue.RuleTable.named;

/** Objects that work only because everybody has the same one, so that a copy would be broken. */
final class LiveObjectRules {
  private LiveObjectRules() {}

  static void addTo(RuleTable table) {
    live(
        table,
        named(
            "io.github.resilience4j.",
            "bulkhead.Bulkhead circuitbreaker.CircuitBreaker core.Registry ratelimiter.RateLimiter"
                + " retry.Retry timelimiter.TimeLimiter"));
    live(table, named("com.google.common.", "cache.Cache util.concurrent.RateLimiter"));
    live(table, named("com.github.benmanes.caffeine.cache.", "AsyncCache Cache"));
    live(table, "io.github.bucket4j.Bucket", "io.micrometer.core.instrument.Meter");
    // Not locks, which guard the object that holds them, so that its copy needs one of its own.
    live(
        table,
        named("java.util.concurrent.", "CountDownLatch CyclicBarrier Exchanger Phaser Semaphore"));
    // A logger's serialized form is its name, which another JVM can look up.
    table
        .subtypesOf(
            "org.apache.commons.logging.Log", "org.apache.logging.log4j.Logger", "org.slf4j.Logger")
        .share();
  }

  private static void live(RuleTable table, String... types) {
    table
        .subtypesOf(types)
        .share()
        .refuseToStore(
            "is a live object, which works only in this JVM. Keep it in a cache on the heap");
  }
}
