package dev.latchkey.internal.cache;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.latchkey.internal.config.FixedExpiryPolicy;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import java.util.Set;
import java.util.function.Supplier;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.jspecify.annotations.Nullable;

/**
 * The expiry policy, in the store's terms. A built-in policy always gives the same answers, so they
 * travel with each request. Any other is user code, and is asked only once the outcome is known.
 */
final class ExpiryRules {
  private static final System.Logger LOG = System.getLogger(ExpiryRules.class.getName());

  /** Stands for a lifetime that only the policy knows; it never reaches a store. */
  private static final long ASK = -2;

  private static final Expiry UNDECIDED = new Expiry(ASK, ASK, /* fixed= */ false);

  /** JCache leaves this to the provider. Forever could keep a stale value for good. */
  private static final long NANOS_IF_POLICY_FAILS = MINUTES.toNanos(1);

  private static final Set<Class<?>> CONSTANT =
      Set.of(
          EternalExpiryPolicy.class,
          CreatedExpiryPolicy.class,
          ModifiedExpiryPolicy.class,
          AccessedExpiryPolicy.class,
          TouchedExpiryPolicy.class);

  private final String cacheName;
  private final ExpiryPolicy policy;
  private final boolean custom;
  private final Expiry onWrite;
  private final long onAccess;

  ExpiryRules(String cacheName, ExpiryPolicy policy) {
    this.cacheName = cacheName;
    this.policy = policy;
    custom = !(policy instanceof FixedExpiryPolicy) && !CONSTANT.contains(policy.getClass());
    long ceiling =
        policy instanceof FixedExpiryPolicy fixed ? nanos(fixed.ceiling()) : Expiry.NEVER;
    onWrite =
        custom ? UNDECIDED : new Expiry(askCreation(), askUpdate(), /* fixed= */ false, ceiling);
    onAccess = custom ? Expiry.KEEP : askAccess();
  }

  /** Returns the expiry of a write, which may still need {@link #decide}. */
  Expiry onWrite() {
    return onWrite;
  }

  /** Returns the lifetime that a read carries with it. */
  long onAccess() {
    return onAccess;
  }

  /** Returns whether a hit must be followed by {@link #askAccess}. */
  boolean isCustom() {
    return custom;
  }

  /** Refuses an age that no entry can reach. One that reads keep alive can reach any. */
  void checkRefreshAfter(java.time.Duration age) {
    long longest = onAccess == Expiry.KEEP ? onWrite.onCreate() : onWrite.ceiling();
    if (!custom && longest != Expiry.NEVER && NANOSECONDS.convert(age) >= longest) {
      throw new IllegalArgumentException(
          ("Cache '%s': refresh-after-write is %s, but entries expire after %s. Make it shorter"
                  + " than that, or set this cache's refresh-after-write to never.")
              .formatted(cacheName, age, java.time.Duration.ofNanos(longest)));
    }
  }

  static boolean isUndecided(Expiry expiry) {
    return expiry.onCreate() == ASK;
  }

  /** Returns the expiry for a write to the held entry, asking the policy if need be. */
  Expiry decide(Expiry expiry, Hold<?, ?> hold) {
    if (!isUndecided(expiry)) {
      return expiry;
    }
    return !hold.found() || hold.isOverdue()
        ? forCreation(expiry)
        : new Expiry(
            Expiry.NEVER, expiry.onUpdate() == ASK ? askUpdate() : Expiry.KEEP, /* fixed= */ false);
  }

  /** Returns the expiry for a write that can only create an entry. */
  Expiry forCreation(Expiry expiry) {
    return isUndecided(expiry)
        ? new Expiry(askCreation(), Expiry.KEEP, /* fixed= */ false)
        : expiry;
  }

  long askAccess() {
    return ask(policy::getExpiryForAccess, Expiry.KEEP, Expiry.KEEP);
  }

  private long askCreation() {
    return ask(policy::getExpiryForCreation, Expiry.NEVER, NANOS_IF_POLICY_FAILS);
  }

  private long askUpdate() {
    return ask(policy::getExpiryForUpdate, Expiry.KEEP, Expiry.KEEP);
  }

  private static long nanos(Duration duration) {
    return duration.isEternal()
        ? Expiry.NEVER
        : NANOSECONDS.convert(duration.getDurationAmount(), duration.getTimeUnit());
  }

  private long ask(Supplier<@Nullable Duration> question, long ifNull, long ifFailed) {
    try {
      Duration answer = question.get();
      return answer == null ? ifNull : nanos(answer);
    } catch (Exception e) {
      LOG.log(
          WARNING,
          "Cache '"
              + cacheName
              + "': the expiry policy failed. A new entry gets one minute, and any other keeps"
              + " its lifetime.",
          e);
      return ifFailed;
    }
  }
}
