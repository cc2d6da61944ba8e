package dev.latchkey.cdi;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import dev.latchkey.LatchkeyConfiguration;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Transaction;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionScoped;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import javax.cache.Cache;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CachePut;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheRemoveAll;
import javax.cache.annotation.CacheResult;
import javax.cache.annotation.CacheValue;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.spi.InitialContextFactory;
import javax.sql.XAConnection;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Narayana and H2, with each of the ways in which a container can offer JTA. */
@ParameterizedClass
@CsvSource({"HEAP,REGISTRY", "HEAP,MANAGER", "HEAP,JNDI", "REDIS,REGISTRY"})
class JtaTest {
  private static final TransactionManager jta =
      com.arjuna.ats.jta.TransactionManager.transactionManager();

  enum Offer {
    REGISTRY,
    MANAGER,
    JNDI
  }

  static class RegistryBean {
    @Produces
    TransactionSynchronizationRegistry registry = new TransactionSynchronizationRegistryImple();
  }

  static class ManagerBean {
    @Produces TransactionManager manager = jta;
  }

  public static class Directory implements InitialContextFactory {
    @Override
    public Context getInitialContext(Hashtable<?, ?> environment) {
      return (Context)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {Context.class},
              (proxy, method, names) -> {
                if (names != null
                    && names[0].equals("java:comp/TransactionSynchronizationRegistry")) {
                  return new TransactionSynchronizationRegistryImple();
                }
                throw new NameNotFoundException();
              });
    }
  }

  /** One row, read and written in the calling thread's transaction. */
  @Singleton
  static class Database {
    private final Map<Transaction, Connection> connections = new ConcurrentHashMap<>();
    private final JdbcDataSource source = new JdbcDataSource();

    Database() throws Exception {
      source.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
      execute("create table price as select 10 amount");
    }

    int execute(String sql) throws Exception {
      Transaction transaction = jta.getTransaction();
      if (transaction == null) {
        try (Connection connection = source.getConnection()) {
          return execute(connection, sql);
        }
      }
      if (!connections.containsKey(transaction)) {
        XAConnection fresh = source.getXAConnection();
        connections.put(transaction, fresh.getConnection());
        transaction.enlistResource(fresh.getXAResource());
      }
      return execute(connections.get(transaction), sql);
    }

    private static int execute(Connection connection, String sql) throws SQLException {
      try (var statement = connection.createStatement()) {
        return statement.execute(sql) && statement.getResultSet().next()
            ? statement.getResultSet().getInt(1)
            : 0;
      }
    }

    @PreDestroy
    void close() throws Exception {
      execute("shutdown");
    }
  }

  @CacheDefaults(cacheName = "prices")
  static class Prices {
    @Inject Database database;

    @CacheResult
    int find() throws Exception {
      return database.execute("select amount from price");
    }

    @CacheResult
    CompletionStage<Integer> findLater() throws Exception {
      return completedFuture(database.execute("select amount from price"));
    }

    @CachePut
    void save(@CacheValue int amount) throws Exception {
      database.execute("update price set amount = " + amount);
    }

    @CachePut(afterInvocation = false)
    void announce(@CacheValue int amount) {}

    @CacheRemove
    void evict() {}

    @CacheRemove(afterInvocation = false)
    void evictFirst() {}

    @CacheRemoveAll
    void clear() {}

    @CacheResult(cacheName = "refreshed")
    int refreshed() throws Exception {
      return database.execute("select amount from price");
    }

    @CacheResult(exceptionCacheName = "failures")
    int refuse() throws IOException {
      throw new IOException();
    }
  }

  private final SeContainer container;
  private final Prices prices;
  private final Database database;
  private final Cache<Object, Object> cache;

  JtaTest(StoreUnderTest store, Offer offer) {
    if (offer == Offer.JNDI) {
      System.setProperty(Context.INITIAL_CONTEXT_FACTORY, Directory.class.getName());
      container = store.start(Prices.class, Database.class);
    } else {
      Class<?> bean = offer == Offer.REGISTRY ? RegistryBean.class : ManagerBean.class;
      container = store.start(Prices.class, Database.class, bean);
    }
    prices = container.select(Prices.class).get();
    database = container.select(Database.class).get();
    cache = Containers.cache(container, "prices");
  }

  @AfterEach
  void close() throws Exception {
    if (jta.getTransaction() != null) {
      jta.rollback();
    }
    jta.setTransactionTimeout(0);
    System.clearProperty(Context.INITIAL_CONTEXT_FACTORY);
    container.close();
  }

  @Test
  void aPutIsSeenByItsTransactionAtOnceAndByOthersAfterTheCommit() throws Exception {
    prices.find();
    jta.begin();
    prices.save(12);

    assertThat(prices.find()).isEqualTo(12);
    assertThat(outside(prices::find)).isEqualTo(10);
    jta.commit();
    assertThat(cached()).isEqualTo(12);
  }

  @Test
  void aReloadIsSeenByOthersAfterItsCommitAndNeverAfterARollback() throws Exception {
    var settings = new LatchkeyConfiguration<>().setRefreshAfterWrite(Duration.ofMillis(20));
    var refreshed = cache.getCacheManager().createCache("refreshed", settings);
    prices.refreshed();
    Thread.sleep(25);

    jta.begin();
    database.execute("update price set amount = 11");
    assertThat(prices.refreshed()).isEqualTo(11);
    jta.rollback();
    assertThat(refreshed).extracting(Cache.Entry::getValue).containsExactly(10);

    jta.begin();
    database.execute("update price set amount = 12");
    for (int i = 0; i < 1000 && prices.refreshed() != 12; i++) {
      Thread.sleep(5); // The reload that was rolled back is followed by a pause.
    }
    assertThat(outside(prices::refreshed)).isEqualTo(10);
    jta.commit();
    assertThat(refreshed).extracting(Cache.Entry::getValue).containsExactly(12);
  }

  @Test
  void nothingOfARolledBackTransactionStays() throws Exception {
    jta.begin();
    database.execute("update price set amount = 11");
    assertThatThrownBy(prices::refuse).isInstanceOf(IOException.class);
    assertThat(prices.findLater().toCompletableFuture().get()).isEqualTo(11);
    assertThat(cached()).isNull();
    prices.announce(12);
    assertThat(prices.find()).isEqualTo(12);
    assertThat(cached()).isNull();
    jta.rollback();

    assertThat(Containers.cache(container, "failures")).isEmpty();
    assertThat(prices.find()).isEqualTo(10);
  }

  @Test
  void aRowCachedBetweenAnEvictionAndItsCommitDoesNotStay() throws Exception {
    for (Runnable eviction : List.<Runnable>of(prices::evict, prices::evictFirst, prices::clear)) {
      int old = prices.find();
      jta.begin();
      database.execute("update price set amount = amount + 1");
      eviction.run();

      assertThat(outside(prices::find)).isEqualTo(old);
      assertThat(prices.find()).isEqualTo(old + 1);
      jta.commit();
      assertThat(prices.find()).isEqualTo(old + 1);
    }
  }

  @Test
  void anInnerTransactionCommitsAloneAndOutdatesWhatTheOuterHasRead() throws Exception {
    jta.begin();
    prices.find();
    outside(
        () -> {
          jta.begin();
          prices.save(12);
          jta.commit();
          return null;
        });
    assertThat(cached()).isEqualTo(12);

    jta.commit();
    assertThat(cached()).isEqualTo(12);
  }

  @Test
  void aTransactionIsDatedFromItsStartIfTheContainerTellsOfIt() throws Exception {
    prices.evict();
    jta.begin();
    container
        .getBeanManager()
        .getEvent()
        .select(Initialized.Literal.of(TransactionScoped.class))
        .fire("begun");
    cache.remove(ParameterKey.of());
    prices.find();
    jta.commit();
    assertThat(cached()).isNull();

    jta.begin();
    prices.find();
    jta.commit();
    assertThat(cached()).isEqualTo(10);
  }

  @Test
  void aTransactionThatIsMarkedBeforeItUsesACacheStoresNothing() throws Exception {
    prices.find();
    jta.begin();
    database.execute("update price set amount = 11");
    jta.setRollbackOnly();
    prices.save(12);

    assertThat(outside(prices::find)).isEqualTo(10);
    assertThat(prices.find()).isEqualTo(12);
    assertThatThrownBy(jta::commit).isInstanceOf(RollbackException.class);
    assertThat(prices.find()).isEqualTo(10);
  }

  @Test
  void aTransactionThatTimedOutOnAnotherThreadStoresNothing() throws Exception {
    prices.find();
    jta.setTransactionTimeout(1);
    jta.begin();
    prices.save(12);
    long deadline = System.nanoTime() + SECONDS.toNanos(30);
    while (cached() != null && System.nanoTime() < deadline) {
      Thread.sleep(20);
    }
    assertThat(jta.getStatus()).isEqualTo(Status.STATUS_ROLLEDBACK);

    prices.announce(13);

    assertThat(cached()).isNull();
    assertThatThrownBy(jta::commit).isInstanceOf(RollbackException.class);
    assertThat(prices.find()).isEqualTo(10);
  }

  private Object cached() {
    return cache.get(ParameterKey.of());
  }

  /** Suspends the transaction, as REQUIRES_NEW and NOT_SUPPORTED do. */
  private static Integer outside(Callable<Integer> work) throws Exception {
    Transaction suspended = jta.suspend();
    try {
      return work.call();
    } finally {
      jta.resume(suspended);
    }
  }
}
