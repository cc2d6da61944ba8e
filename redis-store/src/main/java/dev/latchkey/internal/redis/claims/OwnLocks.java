package dev.latchkey.internal.redis.claims;

import dev.latchkey.internal.redis.script.EncodedKey;
import dev.latchkey.internal.redis.script.KeyReply;
import dev.latchkey.store.LockStatus;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What this store has heard of the locks that it was granted. Closing a {@code LockedEntry} after
 * {@code putAndUnlock} then needs no round trip. A lock is forgotten when it is unlocked here, or
 * its holder has dropped its {@code LockedEntry}.
 */
public final class OwnLocks {
  /** Two partitions can issue the same token. */
  private record TokenId(int partition, long token) {}

  private final Map<TokenId, Registration> locks = new ConcurrentHashMap<>();
  private final ReferenceQueue<OwnLock> dropped = new ReferenceQueue<>();

  /** Notes the reply to a call that ends the lock with that token, or no lock if that is 0. */
  public void note(EncodedKey key, long token, KeyReply<?> reply) {
    KeyReply.Status status = reply.status();
    if (token != 0 && (status == KeyReply.Status.DONE || status == KeyReply.Status.NO_EFFECT)) {
      OwnLock lock = referent(locks.remove(new TokenId(key.partition.number, token)));
      if (lock != null) {
        lock.ended = true;
      }
    }
  }

  void add(EncodedKey key, long token, OwnLock lock) {
    for (Reference<?> gone = dropped.poll(); gone != null; gone = dropped.poll()) {
      locks.remove(((Registration) gone).id);
    }
    TokenId id = new TokenId(key.partition.number, token);
    locks.put(id, new Registration(id, lock, dropped));
  }

  /** Returns the lock or, if it is not one of these, a stand-in that nobody looks at. */
  OwnLock find(EncodedKey key, long token) {
    OwnLock lock = referent(locks.get(new TokenId(key.partition.number, token)));
    return lock == null ? new OwnLock(Term.fromNow(0)) : lock;
  }

  private static @Nullable OwnLock referent(@Nullable Registration registration) {
    return registration == null ? null : registration.get();
  }

  /** A lease, counted from before it was asked for, so that it ends no later than on the server. */
  record Term(long askedAt, long span) {
    static Term fromNow(long span) {
      return new Term(System.nanoTime(), span);
    }

    long remaining() {
      return span - (System.nanoTime() - askedAt);
    }
  }

  /** One lock. */
  static final class OwnLock implements LockStatus {
    private volatile Term term;
    private volatile boolean ended;

    OwnLock(Term term) {
      this.term = term;
    }

    /** Returns the term of a renewal that is about to be sent. A shorter one counts unconfirmed. */
    synchronized Term askFor(long lease) {
      Term asked = Term.fromNow(lease);
      if (lease < term.remaining()) {
        term = asked;
      }
      return asked;
    }

    /** Takes a term that the server has confirmed, unless a later request has overtaken it. */
    synchronized void confirm(Term confirmed) {
      if (confirmed.askedAt - term.askedAt >= 0) {
        term = confirmed;
      }
    }

    @Override
    public boolean hasEnded() {
      return ended;
    }

    @Override
    public boolean hasLapsed() {
      return !ended && term.remaining() <= 0;
    }

    @Override
    public long confirmedLease() {
      return term.remaining();
    }
  }

  private static final class Registration extends WeakReference<OwnLock> {
    final TokenId id;

    Registration(TokenId id, OwnLock lock, ReferenceQueue<OwnLock> queue) {
      super(lock, queue);
      this.id = id;
    }
  }
}
