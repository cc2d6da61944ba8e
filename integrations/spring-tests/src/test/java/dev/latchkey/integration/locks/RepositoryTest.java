package dev.latchkey.integration.locks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.integration.Apps;
import dev.latchkey.locking.CacheLock;
import dev.latchkey.locking.EntryLockedException;
import dev.latchkey.spring.CacheEvictTags;
import dev.latchkey.spring.CacheTags;
import dev.latchkey.spring.LatchkeyCacheManager;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

/** Locks and tags on a Spring Data repository, whose target knows nothing of its interface. */
@DisabledIfSystemProperty(
    named = "test.store",
    matches = "redis",
    disabledReason = "Finding annotations does not depend on the store.")
class RepositoryTest {
  private static ConfigurableApplicationContext context;
  private static Books books;

  /** Calls the methods that the repository declares again by their erased signatures. */
  private static CrudRepository<Book, Long> generic;

  @Entity(name = "Book")
  static class Book {
    @Id public Long id;
    public String author;

    static Book of(long id, String author) {
      var book = new Book();
      book.id = id;
      book.author = author;
      return book;
    }
  }

  interface Books extends CrudRepository<Book, Long> {
    @Cacheable("counts")
    @CacheTags("'author:' + #author")
    long countByAuthor(String author);

    @Override
    @Cacheable("known")
    @CacheTags("'book:' + #id")
    boolean existsById(Long id);

    @Override
    @CacheLock(cacheName = "books", key = "#book.id")
    @CacheEvictTags({"'author:' + #book.author", "'book:' + #result.id"})
    <S extends Book> S save(S book);

    @Override
    @CacheLock(cacheName = "books")
    void deleteById(Long id);
  }

  @LockingApplication
  @EnableCaching
  @EnableJpaRepositories(considerNestedRepositories = true)
  static class Application {
    @Bean
    LocalContainerEntityManagerFactoryBean entityManagerFactory() {
      var bean = new LocalContainerEntityManagerFactoryBean();
      bean.setDataSource(
          new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1"));
      bean.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
      bean.setManagedTypes(PersistenceManagedTypes.of(Book.class.getName()));
      bean.setJpaPropertyMap(
          Map.of(
              "hibernate.cache.use_second_level_cache", "false",
              "hibernate.hbm2ddl.auto", "create-only"));
      return bean;
    }

    @Bean
    JpaTransactionManager transactionManager(EntityManagerFactory factory) {
      return new JpaTransactionManager(factory);
    }
  }

  @BeforeAll
  static void start() {
    context = Apps.run(Apps.builder(Application.class));
    books = context.getBean(Books.class);
    generic = books;
  }

  @AfterAll
  static void stop() {
    context.close();
  }

  @Test
  void savingEvictsWhatAQueryHasTagged() {
    assertThat(books.countByAuthor("Austen")).isZero();
    assertThat(books.existsById(1L)).isFalse();

    books.save(Book.of(1, "Austen"));

    assertThat(books.countByAuthor("Austen")).isOne();
    assertThat(books.existsById(1L)).isTrue();
  }

  @Test
  void tagsApplyThroughTheGenericInterface() {
    assertThat(generic.existsById(2L)).isFalse();
    assertThat(books.existsById(2L)).isFalse();

    generic.save(Book.of(2, "Eliot"));

    assertThat(books.existsById(2L)).isTrue();
    assertThat(generic.existsById(2L)).isTrue();
  }

  @Test
  void locksApplyThroughEitherInterface() {
    var locks = caches().getLockingCache("books", Object.class, Object.class);
    try (var unused = locks.tryLock(3L, Duration.ofMinutes(5))) {
      Book book = Book.of(3, "Woolf");
      assertThatThrownBy(() -> books.deleteById(3L)).isInstanceOf(EntryLockedException.class);
      assertThatThrownBy(() -> books.save(book)).isInstanceOf(EntryLockedException.class);
      assertThatThrownBy(() -> generic.deleteById(3L)).isInstanceOf(EntryLockedException.class);
      assertThatThrownBy(() -> generic.save(book)).isInstanceOf(EntryLockedException.class);
    }
  }

  private static LatchkeyCacheManager caches() {
    return context.getBean(LatchkeyCacheManager.class);
  }
}
