package dev.latchkey.internal.redis.script;

import static dev.latchkey.internal.redis.script.StoredFormat.micros;

/** The calls of {@code refresh.lua} for one cache. Spans of time are nanoseconds. */
public final class RefreshScript {
  /**
   * The script's reply.
   *
   * @param grantedTry which try of this version the caller has, from 1 on, or 0 for none
   * @param untilNext how long it is until another may be granted
   */
  public record RefreshReply(int grantedTry, long untilNext) {}

  private final CacheScripts<?, ?> scripts;
  private final long age;

  /** Creates the script for entries that are due at that age. */
  public RefreshScript(CacheScripts<?, ?> scripts, long age) {
    this.scripts = scripts;
    this.age = age;
  }

  /** Guesses, without a request, whether that version has reached the age at that moment. */
  public boolean isOld(long version, long nanoTime) {
    return scripts.keyspace.serverTime.at(nanoTime) - StoredFormat.nanos(version) >= age;
  }

  /** Claims the next try for {@code span}, or with {@code ownTry} moves the end of that one. */
  public RefreshReply claim(EncodedKey key, long version, int ownTry, long span) {
    byte[] numbers = LuaScript.pack(version, micros(age), ownTry, micros(span));
    ReplyReader reply =
        scripts.runner.send(LuaScript.REFRESH, key.partition, key.bytes, numbers).await();
    return new RefreshReply((int) reply.number(), reply.nanos());
  }
}
