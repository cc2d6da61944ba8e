package dev.latchkey.cdi;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.methodlock.TransactionLocks;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionScoped;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import org.jspecify.annotations.Nullable;

/**
 * Gives each JTA transaction a {@link CacheTransaction} and {@link TransactionLocks}, and ends them
 * when JTA does. The records are kept by transaction and not by thread, since one can be suspended,
 * or time out on another thread.
 */
@ApplicationScoped
@SuppressWarnings("NullAway.Init") // The container injects the fields.
class JtaTransactions implements Transactions {
  private static final List<String> JNDI_NAMES =
      List.of(
          "java:comp/TransactionSynchronizationRegistry",
          "java:comp/env/TransactionSynchronizationRegistry",
          "java:comp/TransactionManager",
          "java:/TransactionManager");

  /** JNDI may answer only later, or only on some threads, and asking is too slow for every call. */
  private static final long SEARCH_INTERVAL_NANOS = 1_000_000_000;

  @Inject Instance<TransactionSynchronizationRegistry> registryBean;
  @Inject Instance<TransactionManager> managerBean;

  private record Followed(CacheTransaction changes, @Nullable TransactionLocks locks) {}

  private final Map<Object, Followed> running = new ConcurrentHashMap<>();

  /** The registry or, failing that, the manager. The registry's callbacks come before others'. */
  private volatile @Nullable Object service;

  private volatile long nextSearchNanoTime = System.nanoTime();

  /** Dates the record from the transaction's start, as its snapshot of the database may be. */
  void begun(@Observes @Initialized(TransactionScoped.class) Object event) {
    var unused = current();
  }

  @Override
  public @Nullable CacheTransaction current() {
    Followed followed = followCurrent();
    return followed == null ? null : followed.changes();
  }

  @Override
  public @Nullable TransactionLocks currentLocks() {
    Followed followed = followCurrent();
    return followed == null ? null : followed.locks();
  }

  private @Nullable Followed followCurrent() {
    Object jta = service();
    try {
      if (jta instanceof TransactionSynchronizationRegistry registry) {
        Object key = registry.getTransactionKey();
        return key == null ? null : follow(key, registry::registerInterposedSynchronization);
      }
      var transaction = jta instanceof TransactionManager manager ? manager.getTransaction() : null;
      return transaction == null ? null : follow(transaction, transaction::registerSynchronization);
    } catch (IllegalStateException | RollbackException | SystemException cannotCommit) {
      return new Followed(UNFOLLOWED, /* locks= */ null);
    }
  }

  private interface Enlistment {
    void register(Synchronization callback) throws RollbackException, SystemException;
  }

  private Followed follow(Object key, Enlistment enlistment)
      throws RollbackException, SystemException {
    Followed known = running.get(key);
    if (known != null) {
      return known;
    }
    // JTA has no read-only transactions. The record goes in first, as the end can come at any time.
    var locks = new TransactionLocks();
    var record =
        new Followed(new CacheTransaction(System.nanoTime(), /* readOnly= */ false), locks);
    known = running.putIfAbsent(key, record);
    if (known != null) {
      return known;
    }
    var ending =
        new Synchronization() {
          @Override
          public void beforeCompletion() {
            locks.confirm();
          }

          @Override
          public void afterCompletion(int status) {
            running.remove(key);
            try {
              record.changes().end(status == Status.STATUS_COMMITTED);
            } finally {
              locks.end();
            }
          }
        };
    try {
      enlistment.register(ending);
    } catch (RuntimeException | RollbackException | SystemException e) {
      ending.afterCompletion(Status.STATUS_UNKNOWN);
      throw e;
    }
    return record;
  }

  private @Nullable Object service() {
    if (service == null && System.nanoTime() - nextSearchNanoTime >= 0) {
      Object found = search();
      if (found != null) {
        service = found;
      } else {
        nextSearchNanoTime = System.nanoTime() + SEARCH_INTERVAL_NANOS;
      }
    }
    return service;
  }

  private @Nullable Object search() {
    if (registryBean.isResolvable()) {
      return registryBean.get();
    } else if (managerBean.isResolvable()) {
      return managerBean.get();
    }
    for (String name : JNDI_NAMES) {
      try {
        @SuppressWarnings("BanJNDI") // The names are constants, and local to the server.
        Object bound = InitialContext.doLookup(name);
        if (bound instanceof TransactionSynchronizationRegistry
            || bound instanceof TransactionManager) {
          return bound;
        }
      } catch (NamingException ignored) {
        // Each server binds only some of the names, and Java SE none.
      }
    }
    return null;
  }
}
