package dev.latchkey.examples;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import java.util.Properties;
import javax.cache.CacheManager;
import javax.cache.Caching;

/** Where the demo keeps its accounts. The address may hold a password, so it is never printed. */
final class DemoStore {
  private static final String SETTING = "latchkey.store";
  private static final String VARIABLE = "LATCHKEY_STORE";
  private static final String HEAP = "heap";

  private final String address =
      System.getProperty(SETTING, System.getenv().getOrDefault(VARIABLE, HEAP)).strip();

  boolean isShared() {
    return !address.equalsIgnoreCase(HEAP);
  }

  CacheManager openManager() {
    var settings = new Properties();
    settings.setProperty(SETTING, address);
    return Caching.getCachingProvider().getCacheManager(null, null, settings);
  }

  /** Uses the environment, because every user of a machine can read a command line. */
  void passTo(ProcessBuilder process) {
    process.environment().put(VARIABLE, address);
  }

  static LockingCache<String, Long> accounts(CacheManager manager, String name) {
    var configuration = new LatchkeyConfiguration<String, Long>().setEvictable(false);
    return LockingCache.of(manager.createCache(name, configuration));
  }
}
