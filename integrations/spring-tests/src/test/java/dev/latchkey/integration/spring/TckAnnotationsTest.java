package dev.latchkey.integration.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.integration.Apps;
import java.util.ArrayList;
import java.util.List;
import javax.cache.CacheManager;
import javax.cache.management.CacheStatisticsMXBean;
import manager.CacheNameOnEachMethodBlogManagerImpl;
import manager.ClassLevelCacheConfigBlogManagerImpl;
import manager.UsingDefaultCacheNameBlogManagerImpl;
import org.jsr107.tck.annotation.InterceptionCacheNameOnEachMethodTest;
import org.jsr107.tck.annotation.InterceptionUsingCacheConfigTest;
import org.jsr107.tck.annotation.InterceptionUsingDefaultCacheNameTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Result;
import org.junit.runner.notification.RunListener;
import org.springframework.context.annotation.Import;

/**
 * The TCK's twelve annotation tests. Without a bean provider they pass without running, so each
 * must also have asked for its bean and put an entry into a Latchkey cache.
 */
class TckAnnotationsTest {
  private static final String[] CACHES = {
    "blogManager",
    "blgMngr",
    "manager.UsingDefaultCacheNameBlogManagerImpl.getEntryCached(java.lang.String)"
  };

  @Import({
    CacheNameOnEachMethodBlogManagerImpl.class,
    ClassLevelCacheConfigBlogManagerImpl.class,
    UsingDefaultCacheNameBlogManagerImpl.class
  })
  static class Blogs {}

  @ParameterizedTest(name = "with the starter: {0}")
  @ValueSource(booleans = {false, true})
  void allTwelveRunAndPass(boolean starter) {
    try (var context =
        starter ? Apps.withStarter(Blogs.class) : Apps.withProviderAlone(Blogs.class, CACHES)) {
      TckBeans.context = context;
      var witness = new Witness(context.getBean(CacheManager.class));
      var junit = new JUnitCore();
      junit.addListener(witness);
      Result result =
          junit.run(
              InterceptionCacheNameOnEachMethodTest.class,
              InterceptionUsingCacheConfigTest.class,
              InterceptionUsingDefaultCacheNameTest.class);
      assertThat(result.getFailures()).isEmpty();
      assertThat(result.getRunCount()).isEqualTo(12);
      assertThat(witness.ran).hasSize(12);
    }
  }

  private static final class Witness extends RunListener {
    final List<Description> ran = new ArrayList<>();
    private final CacheManager caches;

    Witness(CacheManager caches) {
      this.caches = caches;
    }

    @Override
    public void testStarted(Description test) {
      TckBeans.lookups = 0;
      statistics().forEach(CacheStatisticsMXBean::clear);
    }

    @Override
    public void testFinished(Description test) {
      if (TckBeans.lookups > 0 && statistics().stream().anyMatch(s -> s.getCachePuts() > 0)) {
        ran.add(test);
      }
    }

    private List<CacheStatisticsMXBean> statistics() {
      List<CacheStatisticsMXBean> all = new ArrayList<>();
      for (String name : caches.getCacheNames()) {
        all.add(caches.getCache(name).unwrap(CacheStatisticsMXBean.class));
      }
      return all;
    }
  }
}
