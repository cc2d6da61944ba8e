package dev.latchkey.benchmarks.redis;

/** The clients of {@link NearBenchmark}, with their default settings otherwise. */
public enum NearContender {
  /** With {@code near-cache = true}. */
  LATCHKEY,
  /** Latchkey without it. */
  NO_NEAR_CACHE,
  /** Its {@code RLocalCachedMap}, whose writes do not wait for other instances. */
  REDISSON
}
