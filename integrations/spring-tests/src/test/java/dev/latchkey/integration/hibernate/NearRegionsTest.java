package dev.latchkey.integration.hibernate;

import static dev.latchkey.integration.Threads.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.LatchkeyCacheMXBean;
import dev.latchkey.integration.TestStore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two applications with one database, which keep every region near. */
@Tag(TestStore.SHARED)
class NearRegionsTest {
  private final String database = Bank.newDatabase();
  private final String[] settings = {
    "latchkey.defaults.near-cache=true", "latchkey.near-cache-lease=1s", TestStore.newNamespace()
  };

  @Test
  void rowsAndQueriesAreReadNearAndFollowEveryCommit() {
    try (Bank one = Bank.withStarterOn(database, Bank.Entities.class, settings);
        Bank other = Bank.withStarterOn(database, Bank.Entities.class, settings)) {
      long id = one.newCustomer();
      for (long balance = 1; balance <= 3; balance++) {
        keepNear(other, id);
        assertThat(one.deposit(id, 1)).isOne();
        assertThat(other.balance(id)).isEqualTo(balance);
        assertThat(other.queriedBalance(id)).isEqualTo(balance);
      }

      keepNear(other, id);
      one.factory()
          .inTransaction(
              session ->
                  session.createMutationQuery("update Account set balance = 7").executeUpdate());
      assertThat(other.balance(id)).isEqualTo(7);
      assertThat(other.queriedBalance(id)).isEqualTo(7);
    }
  }

  private static void keepNear(Bank bank, long id) {
    keepNear(bank, Account.class.getName(), () -> bank.balance(id));
    keepNear(bank, "default-query-results-region", () -> bank.queriedBalance(id));
    keepNear(bank, "default-update-timestamps-region", () -> bank.queriedBalance(id));
  }

  /** Reads until that takes no statement, and the region's near cache has a hit. */
  private static void keepNear(Bank bank, String region, Runnable read) {
    LatchkeyCacheMXBean figures = bank.caches().getCache(region).unwrap(LatchkeyCacheMXBean.class);
    eventually(
        () -> {
          long before = figures.getNearHits();
          return bank.statementsOf(read) == 0 && figures.getNearHits() > before;
        });
  }
}
