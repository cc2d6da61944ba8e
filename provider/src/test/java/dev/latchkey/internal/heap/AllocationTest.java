package dev.latchkey.internal.heap;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.support.Fixtures;
import java.lang.management.ManagementFactory;
import javax.cache.CacheManager;
import org.junit.jupiter.api.Test;

class AllocationTest {
  private static final int CALLS = 10_000;

  @Test
  void aGetByReferenceAllocatesNothing() {
    try (CacheManager manager = Fixtures.manager()) {
      var cache = manager.createCache("c", new LatchkeyConfiguration<>().setStoreByValue(false));
      cache.put("key", "value");

      assertThat(bytesPerCall(() -> cache.get("key"))).isZero();
    }
  }

  private static long bytesPerCall(Runnable call) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    call.run();
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < CALLS; i++) {
      call.run();
    }
    return (threads.getCurrentThreadAllocatedBytes() - before) / CALLS;
  }
}
