package dev.latchkey.spring;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNullElse;

import dev.latchkey.locking.LockInfo;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.store.StoreUnavailableException;
import java.security.Principal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.cache.Cache;
import javax.cache.CacheException;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.Sanitizer;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.lang.Nullable;

/** Shows operators the open caches and their locks, and lets them break one. It shows no value. */
// Spring's own Nullable, since Spring Boot 3 knows an optional parameter by no other.
@Endpoint(id = "latchkey", defaultAccess = Access.READ_ONLY)
public final class LatchkeyEndpoint {
  private static final System.Logger LOG = System.getLogger(LatchkeyEndpoint.class.getName());
  private static final int DEFAULT_MAX = 100;

  private final LatchkeyCacheManager caches;
  private final Show showKeys;
  private final Set<String> roles;
  private final Sanitizer sanitizer;

  LatchkeyEndpoint(
      LatchkeyCacheManager caches, Show showKeys, Set<String> roles, Sanitizer sanitizer) {
    this.caches = caches;
    this.showKeys = showKeys;
    this.roles = roles;
    this.sanitizer = sanitizer;
  }

  /** Returns the settings and figures of each open cache. */
  @ReadOperation
  public Map<String, Object> caches() {
    Map<String, Object> byName = new LinkedHashMap<>();
    for (String name : caches.manager().getCacheNames()) {
      Cache<Object, Object> cache = caches.find(name);
      if (cache != null) {
        byName.put(name, CacheReport.of(cache));
      }
    }
    return OperationResponseBody.of(Map.of("caches", byName));
  }

  /**
   * Returns a cache's settings and figures with up to {@code max} of its locks, or null if it is
   * not open.
   */
  @ReadOperation
  public @Nullable Map<String, Object> cache(
      SecurityContext security, @Selector String name, @Nullable Integer max) {
    if (max != null && max < 0) {
      throw refusal("max must be zero or positive.");
    }
    Cache<Object, Object> cache = caches.find(name);
    if (cache == null) {
      return null;
    }
    boolean shown = showKeys.isShown(security, roles);
    Map<String, Object> report = CacheReport.of(cache);
    try {
      report.put(
          "locks",
          LockingCache.of(cache).locks(requireNonNullElse(max, DEFAULT_MAX)).stream()
              .map(lock -> describe(name, lock, shown))
              .toList());
    } catch (StoreUnavailableException e) {
      report.put("outage", String.valueOf(e.getMessage()));
    }
    return OperationResponseBody.of(report);
  }

  /**
   * Breaks the cache's lock with that fencing token, and returns whether there was one.
   *
   * @param owner needed only if the locks of several owners have that token, as those on different
   *     keys may
   */
  @DeleteOperation
  public Map<String, Object> breakLock(
      SecurityContext security,
      @Selector String name,
      @Selector long token,
      @Nullable String owner) {
    Cache<Object, Object> cache = caches.find(name);
    if (cache == null) {
      throw refusal("This instance has no open cache of that name.");
    }
    LockingCache<Object, Object> locking = LockingCache.of(cache);
    List<LockInfo<Object>> found =
        locking.locks(Integer.MAX_VALUE).stream()
            .filter(
                lock ->
                    lock.fencingToken() == token && (owner == null || owner.equals(lock.owner())))
            .toList();
    if (found.stream().map(LockInfo::owner).distinct().count() > 1) {
      throw refusal("The locks of several owners have that token. Name the owner too.");
    }
    Principal user = security.getPrincipal();
    boolean broken = false;
    for (LockInfo<Object> lock : found) {
      if (breakLock(locking, lock)) {
        broken = true;
        LOG.log(
            WARNING,
            "Cache '%s': %s broke the lock with token %d, which %s had held since %s."
                .formatted(
                    name,
                    user == null ? "a request to Actuator" : user.getName(),
                    token,
                    lock.owner(),
                    lock.since()));
      }
    }
    return OperationResponseBody.of(Map.of("broken", broken));
  }

  /** The cache's own exception names the key, and so must not reach the operator. */
  @SuppressWarnings("UnusedException")
  private static boolean breakLock(LockingCache<Object, Object> cache, LockInfo<Object> lock) {
    try {
      return cache.breakLock(lock.key(), lock.fencingToken());
    } catch (CacheException e) {
      throw new CacheException(
          "Cache '%s': the lock with token %d may not have been broken (%s). Try again."
              .formatted(cache.getName(), lock.fencingToken(), e.getClass().getSimpleName()));
    }
  }

  private Map<String, Object> describe(String cacheName, LockInfo<Object> lock, boolean keyShown) {
    Object key =
        sanitizer.sanitize(new SanitizableData(null, cacheName, lock.key().toString()), keyShown);
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("key", String.valueOf(key));
    fields.put(
        "token", Long.toString(lock.fencingToken())); // Many readers of JSON would round a number.
    fields.put("owner", lock.owner());
    fields.put("since", lock.since().toString());
    fields.put(
        "age",
        Duration.between(lock.since(), Instant.now()).truncatedTo(ChronoUnit.MILLIS).toString());
    fields.put("remainingLease", lock.remainingLease().truncatedTo(ChronoUnit.MILLIS).toString());
    return fields;
  }

  private static InvalidEndpointRequestException refusal(String reason) {
    return new InvalidEndpointRequestException(reason, reason);
  }
}
