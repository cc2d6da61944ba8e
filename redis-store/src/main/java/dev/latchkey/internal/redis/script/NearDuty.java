package dev.latchkey.internal.redis.script;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the caller of a script owes to near caches before it may go on. A script that is not listed
 * here and may write waits for every invalidation, which is always right.
 */
enum NearDuty {
  /** Waits for all of the partition's invalidations, since it speaks for keys that it never met. */
  AWAIT_ALL,
  /** Waits for those of the keys that it has touched, its own and earlier ones. */
  AWAIT_KEYS,
  /** Waits only if it has itself cut an entry's life short, as access expiry can. */
  AWAIT_IF_SHORTENED,
  /** Has only this JVM drop those keys, so that the holder of a claim reads what it was given. */
  DROP_KEYS_HERE,
  /** Has only this JVM catch up, so that whoever hears of a change then reads nothing older. */
  DROP_ALL_HERE,
  /** Is no write of a caller's. What it evicts is waited for by the next write of that key. */
  NONE;

  private static final Map<LuaScript, NearDuty> BY_SCRIPT = new HashMap<>();

  private static final Set<LuaScript> SHOWING_ENTRIES =
      Stream.of(LuaScript.READ, LuaScript.SCAN, LuaScript.FIND_TAGGED, LuaScript.READ_TAGS)
          .flatMap(
              script -> Stream.concat(Stream.of(script), Stream.ofNullable(script.withoutWrites)))
          .collect(Collectors.toUnmodifiableSet());

  static {
    AWAIT_KEYS.isFor(
        LuaScript.PUT,
        LuaScript.PUT_ALL,
        LuaScript.DELETE,
        LuaScript.COMMIT_PUT,
        LuaScript.COMMIT_DELETE,
        LuaScript.TOUCH,
        LuaScript.UNLOCK);
    DROP_KEYS_HERE.isFor(LuaScript.LOCK, LuaScript.HOLD);
    DROP_ALL_HERE.isFor(LuaScript.CHANGES, LuaScript.SCAN, LuaScript.FIND_TAGGED);
    NONE.isFor(
        LuaScript.RENEW,
        LuaScript.KEEP_HOLD,
        LuaScript.SWEEP,
        LuaScript.SHED,
        LuaScript.EVICT_UNREADABLE,
        LuaScript.INVALIDATE,
        LuaScript.INVALIDATE_ALL);
    NONE.isFor(
        LuaScript.ATTACH,
        LuaScript.DESTROY,
        LuaScript.INDEX,
        LuaScript.RECORD,
        LuaScript.ANNOUNCE_CLASS,
        LuaScript.CONFIRM_CLASS,
        LuaScript.FORGET_CLASS);
    NONE.isFor(
        LuaScript.NEAR_SESSION, LuaScript.NEAR_LEAVE, LuaScript.NEAR_SETTLE, LuaScript.NEAR_EXTEND);
    NONE.isFor(LuaScript.WITHDRAW, LuaScript.REFRESH);
    NONE.isFor(
        LuaScript.INVALIDATE_TAG,
        LuaScript.MEND_TAGS,
        LuaScript.ALLOW_TAGS,
        LuaScript.TAGGED_CACHES);
  }

  /** Returns whether the script only shows its caller entries, and so can be sent again. */
  static boolean showsEntries(LuaScript script) {
    return SHOWING_ENTRIES.contains(script);
  }

  static NearDuty of(LuaScript script) {
    return BY_SCRIPT.getOrDefault(script, script.reads ? AWAIT_IF_SHORTENED : AWAIT_ALL);
  }

  private void isFor(LuaScript... scripts) {
    Stream.of(scripts).forEach(script -> BY_SCRIPT.put(script, this));
  }
}
