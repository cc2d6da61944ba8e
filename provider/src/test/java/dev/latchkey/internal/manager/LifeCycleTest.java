package dev.latchkey.internal.manager;

import static dev.latchkey.support.Fixtures.inParallel;
import static dev.latchkey.support.Fixtures.properties;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.RETURNS_MOCKS;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.latchkey.LatchkeyCachingProvider;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.PrivateCacheManager;
import dev.latchkey.store.Backend;
import dev.latchkey.store.BackendContext;
import dev.latchkey.store.Store;
import dev.latchkey.store.StoreProvider;
import dev.latchkey.support.Warnings;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.spi.CachingProvider;
import javax.management.ObjectName;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LifeCycleTest {
  private static final URI NAME = URI.create("life-cycle");

  @AutoClose private final CachingProvider provider = new LatchkeyCachingProvider();

  @Test
  void racingThreadsGetOneManagerAndOneDeclaredCache() {
    Properties declared = properties("cache.orders.maximum-size=10");
    for (int round = 0; round < 30; round++) {
      Set<Cache<?, ?>> caches = ConcurrentHashMap.newKeySet();

      inParallel(
          4, i -> caches.add(provider.getCacheManager(NAME, null, declared).getCache("orders")));

      assertThat(caches).hasSize(1);
      provider.close();
    }
  }

  @Test
  void ofRacingCreationsExactlyOneSucceeds() {
    CacheManager manager = provider.getCacheManager(NAME, null);
    Queue<String> created = new ConcurrentLinkedQueue<>();

    inParallel(
        4,
        thread -> {
          for (int i = 0; i < 200; i++) {
            try {
              created.add(manager.createCache("c" + i, new LatchkeyConfiguration<>()).getName());
            } catch (CacheException e) {
              assertThat(e).hasMessageContaining("already exists");
            }
          }
        });

    assertThat(created).hasSize(200).doesNotHaveDuplicates();
  }

  @Test
  void closingAmidCreationsAndWritesLeavesNothingOpen() throws Exception {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Queue<Cache<?, ?>> caches = new ConcurrentLinkedQueue<>();
    var configuration =
        new LatchkeyConfiguration<>()
            .setExpireAfterWrite(Duration.ofHours(1))
            .setStatisticsEnabled(true);

    inParallel(
        4,
        thread -> {
          for (int i = 0; i < 150; i++) {
            CacheManager manager = provider.getCacheManager(NAME, null);
            try {
              Cache<Object, Object> cache = manager.createCache(thread + "-" + i, configuration);
              caches.add(cache);
              cache.put(1, 1);
              manager.enableManagement(cache.getName(), true);
              switch (i % 5) {
                case 0 -> manager.close();
                case 1 -> manager.destroyCache(cache.getName());
                case 2 -> cache.close();
                default -> {}
              }
            } catch (IllegalStateException e) {
              assertThat(manager.isClosed()).isTrue();
            }
          }
        });
    provider.close();

    assertThat(caches).isNotEmpty().allMatch(Cache::isClosed);
    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().startsWith("latchkey"))
        .isSubsetOf(before);
    assertThat(
            ManagementFactory.getPlatformMBeanServer()
                .queryNames(new ObjectName("*:CacheManager=life-cycle,*"), null))
        .isEmpty();
  }

  @Test
  void aStoreThatFailsToCloseKeepsNothingElseOpen(@TempDir Path folder) throws IOException {
    try (var loader = withFaultyStore(folder);
        var warnings = new Warnings()) {
      Properties faulty = properties("store=faulty:close");
      List<Cache<Object, Object>> caches =
          List.of("a", "b", "c", "d").stream()
              .map(
                  name ->
                      provider
                          .getCacheManager(
                              URI.create(name.compareTo("c") < 0 ? "x" : "y"), loader, faulty)
                          .createCache(name, new LatchkeyConfiguration<>()))
              .toList();

      provider.close();

      assertThat(caches).allMatch(Cache::isClosed);
      assertThat(warnings.messages()).hasSize(6).contains("Cache 'a' failed to close.");
    }
  }

  @Test
  void aStoreThatFailsToCloseDoesNotHideWhyACacheFailedToStart(@TempDir Path folder)
      throws IOException {
    var configuration =
        new LatchkeyConfiguration<>()
            .addCacheEntryListenerConfiguration(
                new MutableCacheEntryListenerConfiguration<>(
                    () -> {
                      throw new IllegalStateException("no listener");
                    },
                    null,
                    /* isOldValueRequired= */ false,
                    /* isSynchronous= */ true));
    try (var loader = withFaultyStore(folder);
        var unused = new Warnings();
        var manager = provider.getCacheManager(NAME, loader, properties("store=faulty:close"))) {
      assertThatThrownBy(() -> manager.createCache("c", configuration))
          .hasMessage("no listener")
          .hasSuppressedException(new CacheException("no connection"));
    }
  }

  @Test
  void readingOrWritingThroughNothingIsRefused() {
    try (var own = new PrivateCacheManager()) {
      assertThatThrownBy(
              () -> own.createCache("c", new MutableConfiguration<>().setWriteThrough(true)))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("'c'", "setCacheWriterFactory");
      assertThatThrownBy(
              () -> own.createCache("c", new MutableConfiguration<>().setReadThrough(true)))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("'c'", "setCacheLoaderFactory");
      assertThat(own.getCacheNames()).isEmpty();
    }
  }

  @Test
  void aStoreThatFailsToOpenLeavesNoThread(@TempDir Path folder) throws IOException {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    try (var loader = withFaultyStore(folder)) {
      assertThatThrownBy(
              () -> provider.getCacheManager(NAME, loader, properties("store=faulty:open")))
          .hasMessage("no connection");
    }

    assertThat(Thread.getAllStackTraces().keySet())
        .filteredOn(thread -> thread.getName().startsWith("latchkey"))
        .isSubsetOf(before);
  }

  private static URLClassLoader withFaultyStore(Path folder) throws IOException {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(services.resolve(StoreProvider.class.getName()), Faulty.class.getName());
    return new URLClassLoader(new URL[] {folder.toUri().toURL()});
  }

  /** Starts a thread, and then fails where its location says. */
  public static final class Faulty implements StoreProvider {
    @Override
    public boolean serves(String location) {
      return location.startsWith("faulty:");
    }

    @Override
    public boolean storesByReference() {
      return false;
    }

    @Override
    public Backend open(BackendContext context) {
      CompletableFuture.runAsync(() -> {}, context.threads()).join();
      var failure = new CacheException("no connection");
      if (context.location().endsWith("open")) {
        throw failure;
      }
      Store<Object, Object> store = mock(RETURNS_MOCKS);
      Backend backend = mock();
      doThrow(failure).when(store).close();
      doThrow(failure).when(backend).close();
      when(backend.open(any(), any(), any())).thenReturn(store);
      return backend;
    }
  }
}
