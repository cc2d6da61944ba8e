package dev.latchkey.quarkus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.HeldLock;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.cdi.NamedCache;
import dev.latchkey.cdi.ParameterKey;
import dev.latchkey.locking.CacheLock;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockingCache;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.Status;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.Transactional;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.cache.Caching;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheKeyGenerator;
import javax.cache.annotation.CacheKeyInvocationContext;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import javax.cache.annotation.GeneratedCacheKey;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class QuarkusAnnotationsTest {
  @RegisterExtension
  static final QuarkusUnitTest application =
      Applications.next()
          .withApplicationRoot(
              jar ->
                  jar.addClass(Applications.class)
                      .addAsResource(
                          new StringAsset("latchkey.cache.accounts.maximum-size=7"),
                          "latchkey.properties"));

  record Product(String name) {}

  @ApplicationScoped
  @CacheDefaults(cacheName = "products")
  static class Catalog {
    private final AtomicInteger calls = new AtomicInteger();

    @CacheResult
    Product find(long id) {
      return new Product("call " + calls.incrementAndGet());
    }

    @CacheRemove
    void delete(long id) {}

    @Transactional(Transactional.TxType.REQUIRES_NEW)
    @CachePut
    void saveAlone(long id, @CacheValue Product product) {}

    @Transactional
    @CachePut
    void save(long id, @CacheValue Product product) {}

    @Transactional
    @CacheResult
    Uni<Product> findLater(long id) {
      return Uni.createFrom().item(new Product("later"));
    }

    @CacheResult(cacheKeyGenerator = PlainGenerator.class)
    Product byPlainKey() {
      return new Product("plain");
    }

    @CacheResult(cacheKeyGenerator = ScopedGenerator.class)
    Product byScopedKey() {
      return new Product("scoped");
    }
  }

  static class PlainGenerator implements CacheKeyGenerator {
    @Inject CacheManager manager;

    @Override
    public GeneratedCacheKey generateCacheKey(CacheKeyInvocationContext<?> call) {
      return ParameterKey.of(manager.isClosed());
    }
  }

  @ApplicationScoped
  static class ScopedGenerator implements CacheKeyGenerator {
    @Override
    public GeneratedCacheKey generateCacheKey(CacheKeyInvocationContext<?> call) {
      return ParameterKey.of("scoped");
    }
  }

  interface WithDefault {
    @CacheResult
    default UUID byDefault() {
      return UUID.randomUUID();
    }
  }

  @CacheResult
  abstract static class Base<K> {
    UUID inherited(K key) {
      return UUID.randomUUID();
    }
  }

  @Singleton
  static class Heir extends Base<String> implements WithDefault {
    UUID own() {
      return UUID.randomUUID();
    }
  }

  /** Is made after the annotations have created the cache. */
  @ApplicationScoped
  static class Shelf {
    final Cache<ParameterKey, Product> products;

    @Inject
    Shelf(@NamedCache("products") Cache<ParameterKey, Product> products) {
      this.products = products;
    }

    Product get(Object key) {
      return products.get(ParameterKey.of(key));
    }

    void remove(Object key) {
      products.remove(ParameterKey.of(key));
    }
  }

  abstract static class Ledger {
    @CacheLock(cacheName = "accounts")
    Uni<Object> inherited(String account) {
      return Uni.createFrom().item(HeldLock.current().key());
    }
  }

  @ApplicationScoped
  static class Teller extends Ledger {
    @Transactional
    @CacheLock(cacheName = "accounts")
    <T> T debit(@CacheKey String account, Callable<T> body) throws Exception {
      return body.call();
    }
  }

  @Inject Teller teller;
  @Inject Catalog catalog;
  @Inject Shelf shelf;
  @Inject Heir heir;
  @Inject TransactionManager jta;
  @Inject CacheManager manager;

  @Inject
  @NamedCache("accounts")
  LockingCache<String, Long> accounts;

  @Test
  void resultsAreCachedAndEvicted() {
    Product first = catalog.find(1);
    assertThat(catalog.find(1)).isEqualTo(first).isEqualTo(shelf.get(1L));
    catalog.delete(1);
    assertThat(catalog.find(1)).isNotEqualTo(first);
  }

  @Test
  @SuppressWarnings("unchecked") // LatchkeyConfiguration.class is raw.
  void injectedCachesHaveTheirTypesAndTheApplicationsSettings() {
    catalog.find(2);
    assertThat(manager.getCache("products", ParameterKey.class, Product.class)).isNotEmpty();
    assertThat(manager.getCache("accounts", String.class, Long.class)).isSameAs(accounts);
    LatchkeyConfiguration<?, ?> settings = accounts.getConfiguration(LatchkeyConfiguration.class);
    assertThat(settings.getMaximumSize())
        .isEqualTo(new LatchkeyConfiguration<>().setMaximumSize(7).getMaximumSize());
  }

  @Test
  void standardCodeReachesTheCaches() {
    Product first = catalog.find(8);
    Caching.getCachingProvider().getCacheManager().getCache("products").clear();
    assertThat(catalog.find(8)).isNotEqualTo(first);
  }

  @Test
  void keyGeneratorsAreFoundWithOrWithoutAScope() {
    assertThat(catalog.byPlainKey()).isEqualTo(shelf.get(false));
    assertThat(catalog.byScopedKey()).isEqualTo(shelf.get("scoped"));
  }

  @Test
  void inheritanceIsAsOnWeld() {
    assertThat(heir.inherited("a")).isEqualTo(heir.inherited("a"));
    assertThat(heir.byDefault()).isEqualTo(heir.byDefault());
    assertThat(heir.own()).isNotEqualTo(heir.own());
  }

  @Test
  void aPutWaitsForItsOwnTransaction() throws Exception {
    var tea = new Product("tea");
    jta.begin();
    catalog.save(3, tea);
    catalog.saveAlone(4, tea);
    assertThat(catalog.find(3)).isEqualTo(tea);
    assertThat(shelf.get(3L)).isNull();
    jta.rollback();

    assertThat(shelf.get(3L)).isNull();
    assertThat(shelf.get(4L)).isEqualTo(tea);
  }

  @Test
  void aTransactionIsDatedFromItsStart() throws Exception {
    catalog.delete(5);
    jta.begin();
    shelf.remove(5L);
    catalog.find(5);
    catalog.find(6);
    jta.commit();

    assertThat(shelf.get(5L)).isNull();
    assertThat(shelf.get(6L)).isNotNull();
  }

  @Test
  void aLockSurroundsItsMethodsTransaction() throws Exception {
    var transaction = new AtomicReference<Transaction>();
    teller.debit(
        "alice",
        () -> {
          assertThat(accounts.locks(9)).extracting(LockInfo::key).containsExactly("alice");
          return transaction.getAndSet(jta.getTransaction());
        });
    assertThat(transaction.get().getStatus()).isEqualTo(Status.STATUS_COMMITTED);
    assertThat(accounts.locks(9)).isEmpty();

    try (var held = accounts.tryLock("alice", Duration.ofMinutes(1))) {
      jta.begin();
      assertThatThrownBy(() -> teller.debit(held.key(), () -> "ran"))
          .isInstanceOf(EntryLockedException.class);
      assertThat(jta.getStatus())
          .as("untouched by the inner interceptor")
          .isEqualTo(Status.STATUS_ACTIVE);
      jta.rollback();
    }
  }

  @Test
  void aTransactionWhoseLockWasLostRollsBack() throws Exception {
    var transaction = new AtomicReference<Transaction>();
    Callable<Boolean> losing =
        () -> {
          transaction.set(jta.getTransaction());
          return accounts.breakLock("bob", HeldLock.current().fencingToken());
        };

    assertThatThrownBy(() -> teller.debit("bob", losing))
        .hasStackTraceContaining("LockLostException");
    assertThat(transaction.get().getStatus()).isEqualTo(Status.STATUS_ROLLEDBACK);
  }

  @Test
  void anInheritedUniIsLocked() {
    assertThat(teller.inherited("carol").await().atMost(Duration.ofSeconds(30))).isEqualTo("carol");
  }

  @Test
  void aTransactionalUniIsCachedByItsItem() {
    assertThat(catalog.findLater(7).await().atMost(Duration.ofSeconds(30)))
        .isEqualTo(shelf.get(7L));
  }
}
