package dev.latchkey.integration.hibernate;

import static dev.latchkey.integration.Threads.await;
import static dev.latchkey.integration.Threads.start;
import static dev.latchkey.integration.Threads.together;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.integration.TestStore;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.cache.Cache;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two applications with one database and one set of regions. */
@Tag(TestStore.SHARED)
class SharedRegionsTest {
  private static Bank one;
  private static Bank other;

  private final AtomicInteger turns = new AtomicInteger();

  @BeforeAll
  static void open() {
    String database = Bank.newDatabase();
    String namespace = TestStore.newNamespace();
    one = Bank.withStarterOn(database, Bank.Entities.class, namespace);
    other = Bank.withStarterOn(database, Bank.Entities.class, namespace);
  }

  @AfterAll
  static void close() {
    one.close();
    other.close();
  }

  @Test
  void aRowCommittedByOneIsAHitForTheOther() throws InterruptedException {
    long id = one.newCustomer();
    assertThat(other.balance(id)).isZero();
    one.deposit(id, 1);
    letTheClockTick();
    assertThat(other.statementsOf(() -> assertThat(other.balance(id)).isEqualTo(1))).isZero();
  }

  @Test
  void eachSeesTheOthersChangesToCollectionsAndDeletions() {
    long id = one.newCustomer();
    assertThat(tags(other, id)).containsOnly("new");
    assertThat(hasSeat(one, id)).isTrue();
    one.factory().inTransaction(session -> session.find(Account.class, id).tags.add("vip"));
    other.factory().inTransaction(session -> session.remove(Bank.seat(session, id)));
    assertThat(tags(other, id)).containsOnly("new", "vip");
    assertThat(hasSeat(one, id)).isFalse();
  }

  @Test
  void aQueryIsSharedUntilEitherChangesItsTable() throws InterruptedException {
    long id = one.newCustomer();
    letTheClockTick();
    assertThat(one.queriedBalance(id)).isZero();
    assertThat(other.statementsOf(() -> other.queriedBalance(id))).isZero();
    letTheClockTick();
    other.deposit(id, 1);
    assertThat(one.queriedBalance(id)).isEqualTo(1);
  }

  @Test
  void aSoftLockInOneSendsTheOtherToTheDatabase() {
    long id = one.newCustomer();
    try (Session writer = one.factory().openSession()) {
      writer.beginTransaction();
      writer.find(Account.class, id).balance = 5;
      writer.flush();
      assertThat(other.balance(id)).isZero();
      assertThat(other.statementsOf(() -> other.balance(id))).isPositive();
      writer.getTransaction().commit();
    }
    assertThat(other.balance(id)).isEqualTo(5);
  }

  /** Makes the two calls that Hibernate makes to cache a row, with a commit between them. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRowThatIsOutdatedOnItsWayIntoTheCacheStaysOut(boolean afterAMiss) {
    Cache<Object, Object> region = one.caches().getCache(Account.class.getName());
    region.clear();
    long id = one.newCustomer();
    Cache.Entry<Object, Object> outdated = region.iterator().next();
    if (afterAMiss) {
      region.clear();
    }
    assertThat(region.get(outdated.getKey()) == null).isEqualTo(afterAMiss);
    await(start(() -> other.deposit(id, 1)));
    region.put(outdated.getKey(), outdated.getValue());
    assertThat(one.balance(id)).isEqualTo(1);
  }

  @Test
  void losesNoUpdate() {
    long id = one.newCustomer();
    together(4, () -> either().deposit(id, 25));
    assertThat(one.balance(id)).isEqualTo(100);
    assertThat(other.balance(id)).isEqualTo(100);
  }

  @Test
  void underThreadsNoReadIsOlderThanAFinishedCommitOfEither() {
    Map<Long, Long> committed = new ConcurrentHashMap<>();
    together(
        4,
        () -> {
          Bank bank = either();
          long own = bank.newCustomer();
          for (long round = 1; round <= 25; round++) {
            bank.deposit(own, 1);
            committed.put(own, round);
            committed.forEach(
                (id, least) -> assertThat(bank.balance(id)).isGreaterThanOrEqualTo(least));
          }
          return own;
        });
    assertThat(committed.keySet()).extracting(one::balance).hasSize(4).containsOnly(25L);
  }

  private Bank either() {
    return turns.incrementAndGet() % 2 == 0 ? one : other;
  }

  private static Set<String> tags(Bank bank, long id) {
    return bank.factory().fromTransaction(s -> Set.copyOf(s.find(Account.class, id).tags));
  }

  private static boolean hasSeat(Bank bank, long id) {
    return bank.factory().fromTransaction(session -> Bank.seat(session, id) != null);
  }

  /** Hibernate orders the events of different applications by the millisecond. */
  private static void letTheClockTick() throws InterruptedException {
    Thread.sleep(2);
  }
}
