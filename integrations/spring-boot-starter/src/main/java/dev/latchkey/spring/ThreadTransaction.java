package dev.latchkey.spring;

import dev.latchkey.internal.cache.CacheTransaction;
import dev.latchkey.internal.methodlock.TransactionLocks;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Ties a {@link CacheTransaction} and {@link TransactionLocks} to a transaction that Spring has
 * bound to a thread.
 *
 * <p>A manager that we listen to gets one as each transaction begins, since a snapshot of the
 * database may date from then. Under any other manager, it is made at the first use of a cache.
 */
final class ThreadTransaction implements TransactionSynchronization {
  /** Only those made by the listener, which are sure to end on the thread where they began. */
  private static final ThreadLocal<@Nullable ThreadTransaction> ANNOUNCED = new ThreadLocal<>();

  /** The one whose callbacks this thread is running, after its commit or rollback. */
  private static final ThreadLocal<@Nullable Aftermath> AFTERMATH = new ThreadLocal<>();

  private static final ThreadLocal<@Nullable Long> LAST_COMMIT_NANO_TIME = new ThreadLocal<>();
  private static final ThreadLocal<@Nullable Long> LAST_ROLLBACK_NANO_TIME = new ThreadLocal<>();
  private static final Listener LISTENER = new Listener();

  private final CacheTransaction changes;
  private final TransactionLocks locks = new TransactionLocks();
  private final long beganNanoTime;

  /** What the listener was told of, or null if this was made at the first use of a cache. */
  private final @Nullable TransactionExecution announced;

  private volatile boolean ended;

  /** A callback may run a new transaction, which has callbacks of its own. */
  private record Aftermath(
      TransactionExecution of, CacheTransaction snapshot, @Nullable Aftermath outer) {}

  private ThreadTransaction(long beganNanoTime, @Nullable TransactionExecution announced) {
    this.beganNanoTime = beganNanoTime;
    this.changes =
        new CacheTransaction(
            beganNanoTime, TransactionSynchronizationManager.isCurrentTransactionReadOnly());
    this.announced = announced;
  }

  /** Listens to the bean, if it is a transaction manager that allows it. */
  static void listenTo(Object bean) {
    if (bean instanceof PlatformTransactionManager
        && bean instanceof ConfigurableTransactionManager manager) {
      // A copy, since the application may have given an immutable list.
      var listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
      if (!listeners.contains(LISTENER)) {
        listeners.add(0, LISTENER);
        manager.setTransactionExecutionListeners(listeners);
      }
    }
  }

  /**
   * Returns this thread's transaction, or null if there is none.
   *
   * @param loads whether the caller reads the database. In the callbacks of an ended transaction it
   *     may still get that one's rows, from JPA's persistence context, so they date from its start.
   */
  static @Nullable CacheTransaction joinCurrent(boolean loads) {
    ThreadTransaction current = running();
    if (current != null) {
      return current.changes;
    }
    Aftermath aftermath = loads ? AFTERMATH.get() : null;
    // Spring tells no listener if a transaction fails just before its commit.
    return aftermath == null || aftermath.of().isCompleted() ? null : aftermath.snapshot();
  }

  /** Returns the locks of this thread's transaction, or null if there is none. */
  static @Nullable TransactionLocks currentLocks() {
    ThreadTransaction current = running();
    return current == null ? null : current.locks;
  }

  /** Returns whether this thread has committed a transaction that can write since that time. */
  static boolean hasCommittedSince(long nanoTime) {
    Long last = LAST_COMMIT_NANO_TIME.get();
    return last != null && last - nanoTime > 0;
  }

  /** Returns whether this thread may have rolled back a write since that time. */
  static boolean hasRolledBackSince(long nanoTime) {
    Long last = LAST_ROLLBACK_NANO_TIME.get();
    return last != null && last - nanoTime > 0;
  }

  private static @Nullable ThreadTransaction running() {
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()) {
      return null;
    }
    ThreadTransaction current = ANNOUNCED.get();
    if (current == null) {
      current = findOrRegister();
    }
    return current.ended ? null : current;
  }

  private static ThreadTransaction findOrRegister() {
    for (var each : TransactionSynchronizationManager.getSynchronizations()) {
      if (each instanceof ThreadTransaction found) {
        return found;
      }
    }
    var fresh = new ThreadTransaction(System.nanoTime(), /* announced= */ null);
    TransactionSynchronizationManager.registerSynchronization(fresh);
    return fresh;
  }

  /** The application's own callbacks must find the caches up to date. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  @Override
  public void suspend() {
    if (announced != null) {
      ANNOUNCED.remove();
    }
  }

  @Override
  public void resume() {
    if (announced != null) {
      ANNOUNCED.set(this);
    }
  }

  @Override
  public void savepointRollback(Object savepoint) {
    LAST_ROLLBACK_NANO_TIME.set(System.nanoTime());
    changes.forgetValues();
  }

  @Override
  public void beforeCommit(boolean readOnly) {
    if (!readOnly) {
      locks.confirm();
    }
  }

  @Override
  public void afterCommit() {
    end(/* committed= */ true);
  }

  @Override
  public void afterCompletion(int status) {
    suspend();
    end(status == STATUS_COMMITTED);
  }

  private void end(boolean committed) {
    if (!ended) {
      ended = true;
      if (changes.defers()) {
        (committed ? LAST_COMMIT_NANO_TIME : LAST_ROLLBACK_NANO_TIME).set(System.nanoTime());
      }
      if (announced != null) {
        var snapshot = new CacheTransaction(beganNanoTime, /* readOnly= */ true);
        Aftermath outer = AFTERMATH.get();
        AFTERMATH.set(
            new Aftermath(
                announced, snapshot, outer == null || outer.of().isCompleted() ? null : outer));
      }
      try {
        changes.end(committed);
      } finally {
        locks.end();
      }
    }
  }

  private static final class Listener implements TransactionExecutionListener {
    private final ThreadLocal<Long> beganNanoTime = ThreadLocal.withInitial(System::nanoTime);

    @Override
    public void beforeBegin(TransactionExecution transaction) {
      beganNanoTime.set(System.nanoTime());
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
      if (failure == null
          && transaction.isNewTransaction()
          && TransactionSynchronizationManager.isSynchronizationActive()
          && ANNOUNCED.get() == null) {
        var fresh = new ThreadTransaction(beganNanoTime.get(), transaction);
        TransactionSynchronizationManager.registerSynchronization(fresh);
        ANNOUNCED.set(fresh);
      }
    }

    /** Spring calls this after the last synchronization. */
    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
      leaveAftermath(transaction);
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
      leaveAftermath(transaction);
    }

    private static void leaveAftermath(TransactionExecution transaction) {
      Aftermath current = AFTERMATH.get();
      if (current != null && current.of().equals(transaction)) {
        AFTERMATH.set(current.outer());
      }
    }
  }
}
