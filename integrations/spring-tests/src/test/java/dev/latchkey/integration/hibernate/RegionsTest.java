package dev.latchkey.integration.hibernate;

import static dev.latchkey.integration.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.function.Function;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Each kind of region, on default settings. */
class RegionsTest {
  @Nested
  class Plain extends Contract {
    Plain() {
      super(Bank.Setup.PLAIN);
    }
  }

  @Nested
  class WithStarter extends Contract {
    WithStarter() {
      super(Bank.Setup.STARTER);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Contract {
    private final Bank.Setup setup;
    private Bank bank;

    Contract(Bank.Setup setup) {
      this.setup = setup;
    }

    @BeforeAll
    void open() {
      bank = setup.open();
    }

    @AfterAll
    void close() {
      bank.close();
    }

    @Test
    void cachesAnEntityWithARecordId() {
      long id = bank.newCustomer();
      bank.factory().inTransaction(session -> Bank.seat(session, id).guest = "Ann");
      assertServedFromCache(session -> Bank.seat(session, id).guest, "Ann");
    }

    @Test
    void cachesACollection() {
      long id = bank.newCustomer();
      bank.factory().inTransaction(session -> session.find(Account.class, id).tags.add("vip"));
      assertServedFromCache(
          session -> Set.copyOf(session.find(Account.class, id).tags), Set.of("new", "vip"));
    }

    @Test
    @SuppressWarnings({"deprecation", "removal"}) // The one way that Hibernate 6 and 7 share.
    void cachesANaturalId() {
      long id = bank.newCustomer();
      assertServedFromCache(
          session -> session.bySimpleNaturalId(Account.class).load("no-" + id).id, id);
    }

    @Test
    void cachesAQueryUntilItsTableChanges() {
      long id = bank.newCustomer();
      assertThat(bank.queriedBalance(id)).isZero();
      assertThat(bank.statementsOf(() -> bank.queriedBalance(id))).isZero();
      bank.factory().inTransaction(session -> session.find(Account.class, id).balance = 5);
      assertThat(bank.queriedBalance(id)).isEqualTo(5);
    }

    @Test
    void aRolledBackChangeIsNotCached() {
      long id = bank.newCustomer();
      try (Session session = bank.factory().openSession()) {
        session.beginTransaction();
        session.find(Account.class, id).balance = 5;
        session.flush();
        session.getTransaction().rollback();
      }
      assertThat(bank.balance(id)).isZero();
    }

    @Test
    void losesNoUpdateUnderThreads() {
      long id = bank.newCustomer();
      together(4, () -> bank.deposit(id, 25));
      assertThat(bank.balance(id)).isEqualTo(100);
      assertThat(bank.queriedBalance(id)).isEqualTo(100);
    }

    /** Checks what the writes left in the cache, and then what a load puts there. */
    private <T> void assertServedFromCache(Function<Session, T> read, T expected) {
      Runnable check = () -> assertThat(bank.factory().fromTransaction(read)).isEqualTo(expected);
      check.run();
      assertThat(bank.statementsOf(check)).isZero();
      bank.factory().getCache().evictAllRegions();
      assertThat(bank.statementsOf(check)).isPositive();
      assertThat(bank.statementsOf(check)).isZero();
    }
  }
}
