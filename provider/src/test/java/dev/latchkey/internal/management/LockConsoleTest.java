package dev.latchkey.internal.management;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.support.Fixtures;
import dev.latchkey.support.Warnings;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import javax.cache.CacheManager;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LockConsoleTest {
  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

  @AutoClose
  private final CacheManager manager =
      Fixtures.manager(
          "instance-name=web-1",
          "defaults.management=true",
          "cache.showing.jmx-show-keys=true",
          "cache.breaking.jmx-break-locks=true");

  @Test
  void byDefaultLocksAreListedWithoutKeysAndCannotBeBroken() throws Exception {
    long token = lockIn("guarded");

    CompositeData lock = list("guarded")[0];
    assertThat(lock.get("fencingToken")).isEqualTo(token);
    assertThat(lock.get("owner")).isEqualTo("web-1/" + Thread.currentThread().getName());
    assertThat((Long) lock.get("remainingLeaseMillis")).isBetween(3_000_000L, 3_600_000L);
    assertThat(lock.toString()).doesNotContain("secret");
    assertThatThrownBy(() -> breakLock("guarded", token)).hasMessageContaining("jmx-break-locks");
    assertThat(list("guarded")).hasSize(1);
  }

  @Test
  void keysAreShownWhenAskedForAndValuesNever() throws Exception {
    lockIn("showing");

    assertThat(list("showing")[0].toString()).contains("secret key").doesNotContain("secret value");
  }

  @Test
  void aLockIsBrokenByItsTokenAndThatIsLogged() throws Exception {
    long token = lockIn("breaking");

    try (var warnings = new Warnings()) {
      assertThat(breakLock("breaking", token + 1)).isFalse();
      assertThat(breakLock("breaking", token)).isTrue();
      assertThat(warnings.messages())
          .singleElement()
          .asString()
          .contains("'breaking'", "web-1", Long.toString(token))
          .doesNotContain("secret");
    }
    assertThat(list("breaking")).isEmpty();
  }

  private long lockIn(String name) {
    var cache =
        LockingCache.of(manager.createCache(name, new LatchkeyConfiguration<String, String>()));
    cache.put("secret key", "secret value");
    return cache.tryLock("secret key", Duration.ofHours(1)).handle().fencingToken();
  }

  private CompositeData[] list(String cache) throws JMException {
    return (CompositeData[]) invoke(cache, "listLocks", 10, int.class);
  }

  private boolean breakLock(String cache, long token) throws JMException {
    return (Boolean) invoke(cache, "breakLock", token, long.class);
  }

  private Object invoke(String cache, String operation, Object argument, Class<?> type)
      throws JMException {
    var pattern = new ObjectName("dev.latchkey:type=Cache,Cache=" + cache + ",*");
    ObjectName name = server.queryNames(pattern, null).iterator().next();
    return server.invoke(name, operation, new Object[] {argument}, new String[] {type.getName()});
  }
}
