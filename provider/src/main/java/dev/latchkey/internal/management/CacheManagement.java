package dev.latchkey.internal.management;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.store.Store;
import java.net.URI;
import java.util.List;
import java.util.function.Supplier;
import javax.cache.management.CacheMXBean;
import javax.cache.management.CacheStatisticsMXBean;

/** One cache's three beans, and the two switches that decide which of them JMX shows. */
public final class CacheManagement implements AutoCloseable {
  private final CacheStatistics statistics;
  private final CacheMetrics metrics;
  private final ConfigurationBean configuration;
  private final MBeanRegistration<?> statisticsEntry;
  private final MBeanRegistration<?> metricsEntry;
  private final MBeanRegistration<?> configurationEntry;
  private volatile boolean managementEnabled;

  @GuardedBy("this")
  private boolean closed;

  /** Creates the beans, with both switches off. */
  public <K> CacheManagement(
      URI uri,
      String name,
      LatchkeyConfiguration<K, ?> settings,
      Supplier<Store.Usage> usage,
      Supplier<ManagedLocks<K>> locks) {
    ThreadCounters counters = new ThreadCounters();
    statistics = new CacheStatistics(counters, System::nanoTime);
    metrics = new CacheMetrics(counters, usage, new LockConsole<>(name, settings, locks));
    configuration = new ConfigurationBean(settings, this);
    statisticsEntry =
        new MBeanRegistration<>(
            "javax.cache:type=CacheStatistics", uri, name, statistics, CacheStatisticsMXBean.class);
    configurationEntry =
        new MBeanRegistration<>(
            "javax.cache:type=CacheConfiguration", uri, name, configuration, CacheMXBean.class);
    metricsEntry =
        new MBeanRegistration<>(
            "dev.latchkey:type=Cache", uri, name, metrics, LatchkeyCacheMXBean.class);
  }

  /** Returns JCache's statistics. */
  public CacheStatistics statistics() {
    return statistics;
  }

  /** Returns Latchkey's own figures. */
  public CacheMetrics metrics() {
    return metrics;
  }

  /** Returns the beans that the cache unwraps to. */
  public List<Object> beans() {
    return List.of(statistics, metrics, configuration);
  }

  /** Returns whether statistics are being counted. */
  public boolean isStatisticsEnabled() {
    return statistics.isEnabled();
  }

  /** Returns whether the configuration is shown in JMX. */
  public boolean isManagementEnabled() {
    return managementEnabled;
  }

  /** Starts or stops counting statistics and showing them. */
  public synchronized void enableStatistics(boolean enabled) {
    statistics.setEnabled(enabled);
    updateRegistrations();
  }

  /** Starts or stops showing the configuration. */
  public synchronized void enableManagement(boolean enabled) {
    managementEnabled = enabled;
    updateRegistrations();
  }

  @Override
  public synchronized void close() {
    closed = true;
    updateRegistrations();
  }

  @GuardedBy("this")
  private void updateRegistrations() {
    statisticsEntry.setRegistered(!closed && statistics.isEnabled());
    configurationEntry.setRegistered(!closed && managementEnabled);
    metricsEntry.setRegistered(!closed && (statistics.isEnabled() || managementEnabled));
  }
}
