package dev.latchkey.spring;

import dev.latchkey.LatchkeyStoreMXBean;
import dev.latchkey.ObservableCacheManager;
import java.util.List;
import java.util.Map;
import javax.cache.CacheManager;

/**
 * The {@code latchkey} health indicator's answer, from what the store already knows.
 *
 * <p>An outage is {@code DEGRADED}, not {@code DOWN}. Spring Boot leaves a status that it does not
 * know out of the application's own, so a failed cache does not take every instance out of service.
 */
record StoreHealth(String status, Map<String, ?> details) {

  static StoreHealth of(CacheManager manager) {
    List<String> outages =
        manager
            .unwrap(ObservableCacheManager.class)
            .storeStatus()
            .map(LatchkeyStoreMXBean::getOutages)
            .orElse(List.of());
    return outages.isEmpty()
        ? new StoreHealth("UP", Map.of())
        : new StoreHealth("DEGRADED", Map.of("outages", outages));
  }
}
