package dev.latchkey.integration.hibernate;

import static dev.latchkey.integration.Threads.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.integration.TestStore;
import dev.latchkey.redis.testing.RedisServer;
import java.util.List;
import javax.cache.Cache;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two applications with one database, whose Redis hangs for a while and keeps its data. */
@Tag(TestStore.SHARED)
class RedisAwayTest {
  private static RedisServer redis;
  private static Bank one;
  private static Bank other;

  @BeforeAll
  static void open() {
    redis = RedisServer.start();
    String database = Bank.newDatabase();
    String[] settings = {
      "latchkey.store=" + redis.address(), "latchkey.store-timeout=500ms", TestStore.newNamespace()
    };
    one = Bank.withStarterOn(database, Bank.Entities.class, settings);
    other = Bank.withStarterOn(database, Bank.Entities.class, settings);
  }

  @AfterAll
  static void close() {
    one.close();
    other.close();
    redis.close();
  }

  @Test
  void rowsAndQueriesComeFromTheDatabaseAndNoneIsStaleAfterwards() {
    long id = one.newCustomer();
    eventually(() -> other.statementsOf(() -> other.balance(id)) == 0);
    eventually(() -> other.statementsOf(() -> other.queriedBalance(id)) == 0);

    freeze(id);
    assertThat(one.deposit(id, 1)).isOne();
    one.factory().inTransaction(session -> session.remove(Bank.seat(session, id)));
    assertThat(one.balance(id)).isOne();
    assertThat(one.queriedBalance(id)).isOne();
    assertThat(other.queriedBalance(id)).isOne();
    thaw();

    assertThat(one.queriedBalance(id)).isOne();
    assertThat(one.balance(id)).isOne();
    eventually(() -> other.queriedBalance(id) == 1 && other.balance(id) == 1);
    eventually(() -> other.factory().fromTransaction(session -> Bank.seat(session, id) == null));
    eventually(() -> one.statementsOf(() -> one.queriedBalance(id)) == 0);
  }

  @Test
  void aBulkUpdateIsNotMissed() {
    long id = one.newCustomer();

    freeze(id);
    one.factory()
        .inTransaction(
            session ->
                session.createMutationQuery("update Account set balance = 7").executeUpdate());
    thaw();

    assertThat(one.balance(id)).isEqualTo(7);
    assertThat(other.balance(id)).isEqualTo(7);
  }

  @Test
  void aRowCachedWhileTheSoftLockWasMissingDoesNotOutlastTheCommit() {
    long id = one.newCustomer();
    try (Session writer = one.factory().openSession()) {
      writer.beginTransaction();
      writer.find(Account.class, id).balance = 5;
      freeze(id);
      writer.flush();
      thaw();
      eventually(() -> other.statementsOf(() -> other.balance(id)) == 0);
      writer.getTransaction().commit();
    }

    assertThat(other.balance(id)).isEqualTo(5);
  }

  @Test
  void aTransactionFromBeforeAMissedCommitCachesNoRow() {
    long id = one.newCustomer();
    try (Session slow = other.factory().openSession()) {
      slow.beginTransaction();
      accounts(one).clear(); // Stands for the invalidation, with no new connection to give it away.
      slow.find(Account.class, id);
      slow.getTransaction().commit();
    }

    assertThat(accounts(one)).isEmpty();
    other.balance(id);
    assertThat(accounts(one)).hasSize(1);
  }

  /** A read uses up the timeout, so that no write is on its way when the server goes on. */
  private static void freeze(long id) {
    redis.freeze();
    one.balance(id);
  }

  private static void thaw() {
    redis.thaw();
    for (Bank bank : List.of(one, other)) {
      eventually(() -> !accounts(bank).containsKey("absent"));
    }
  }

  private static Cache<Object, Object> accounts(Bank bank) {
    return bank.caches().getCache(Account.class.getName());
  }
}
