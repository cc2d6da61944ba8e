package dev.latchkey.integration.hibernate;

import dev.latchkey.integration.Apps;
import dev.latchkey.integration.TestStore;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.RollbackException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import javax.cache.CacheManager;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cache.jcache.internal.JCacheRegionFactory;
import org.hibernate.cfg.Configuration;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;

/** A session factory on an H2 database, by default one of its own. */
record Bank(SessionFactory factory, Runnable onClose) implements AutoCloseable {
  private static final AtomicLong IDS = new AtomicLong();
  private static final Map<String, String> HIBERNATE =
      Map.of(
          "hibernate.hbm2ddl.auto", "create",
          "hibernate.cache.use_query_cache", "true",
          "hibernate.generate_statistics", "true");

  enum Setup {
    PLAIN,
    STARTER;

    Bank open(String... settings) {
      return this == PLAIN
          ? plain("hibernate.javax.cache.uri", TestStore.file(settings))
          : withStarter(Entities.class, settings);
    }
  }

  @AutoConfigurationPackage
  static class Entities {}

  static Bank plain(String key, String value) {
    return plain(Map.of(key, value));
  }

  static Bank plain(Map<String, String> overrides) {
    var configuration =
        new Configuration().addAnnotatedClass(Account.class).addAnnotatedClass(Seat.class);
    properties().forEach(configuration::setProperty);
    overrides.forEach(configuration::setProperty);
    SessionFactory factory = configuration.buildSessionFactory();
    return new Bank(factory, factory::close);
  }

  static Bank withStarter(Class<?> beans, String... settings) {
    return withStarterOn(newDatabase(), beans, settings);
  }

  static Bank withStarterOn(String database, Class<?> beans, String... settings) {
    List<String> arguments = new ArrayList<>(List.of(settings));
    arguments.add("spring.datasource.url=" + database);
    HIBERNATE.forEach((key, value) -> arguments.add("spring.jpa.properties." + key + "=" + value));
    var context = Apps.withDatabase(beans, arguments.toArray(String[]::new));
    return of(context.getBean(EntityManagerFactory.class), context::close);
  }

  static Bank of(EntityManagerFactory factory, Runnable onClose) {
    return new Bank(factory.unwrap(SessionFactoryImplementor.class), onClose);
  }

  static Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>(HIBERNATE);
    properties.put("hibernate.connection.url", newDatabase());
    return properties;
  }

  static String newDatabase() {
    return "jdbc:h2:mem:" + UUID.randomUUID() + ";LOCK_TIMEOUT=60000";
  }

  /** Adds an account with a balance of 0, and a seat with the same number and no guest. */
  long newCustomer() {
    long id = IDS.incrementAndGet();
    addCustomer(id, 0);
    return id;
  }

  void addCustomer(long id, long balance) {
    var account = new Account();
    account.id = id;
    account.number = "no-" + id;
    account.balance = balance;
    account.tags.add("new");
    var seat = new Seat();
    seat.place = new Seat.Place("main", id);
    factory.inTransaction(
        session -> {
          session.persist(account);
          session.persist(seat);
        });
  }

  static Seat seat(Session session, long id) {
    return session.find(Seat.class, new Seat.Place("main", id));
  }

  long balance(long id) {
    return factory.fromTransaction(session -> session.find(Account.class, id).balance);
  }

  long queriedBalance(long id) {
    return factory.fromTransaction(
        session ->
            session
                .createSelectionQuery("select balance from Account where id = :id", Long.class)
                .setParameter("id", id)
                .setCacheable(true)
                .getSingleResult());
  }

  /** A stale entry that stayed would fail every attempt, so attempts are limited. */
  int deposit(long id, int times) {
    int done = 0;
    for (int attempts = 0; done < times && attempts < 100 * times; attempts++) {
      try {
        factory.inTransaction(session -> session.find(Account.class, id).balance++);
        done++;
      } catch (OptimisticLockException | RollbackException conflict) {
        // Another thread came first.
      }
    }
    return done;
  }

  long statementsOf(Runnable work) {
    long before = factory.getStatistics().getPrepareStatementCount();
    work.run();
    return factory.getStatistics().getPrepareStatementCount() - before;
  }

  CacheManager caches() {
    var regions = factory.unwrap(SessionFactoryImplementor.class).getCache().getRegionFactory();
    return ((JCacheRegionFactory) regions).getCacheManager();
  }

  @Override
  public void close() {
    onClose.run();
  }
}
