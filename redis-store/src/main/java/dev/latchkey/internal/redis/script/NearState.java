package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.Resp;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a partition knows of near caches, as each script's reply has it. Times are microseconds on
 * the server's clock, and invalidations are known by their numbers. The fields up to {@code met}
 * are stored.
 *
 * @param epoch when this history of sessions and invalidations began
 * @param lease the longest lease of a session
 * @param ends when the last of the sessions' leases ends
 * @param last the last invalidation
 * @param settled the last one that every session has acknowledged
 * @param all the last one that was of every key
 * @param met the last one that covers a key which the script has touched
 * @param shortened the last one that the script has made for a new deadline, or 0
 * @param now when the script ran
 */
record NearState(
    long epoch,
    long lease,
    long ends,
    long last,
    long settled,
    long all,
    long met,
    long shortened,
    long now) {

  /** Returns null if the partition has had no near cache lately, or has lost track of them. */
  static @Nullable NearState in(ReplyReader reply) {
    List<?> notes = reply.notes();
    if (notes.size() < 2 || !(notes.get(1) instanceof List<?> note)) {
      return null;
    }
    var fields = new ReplyReader(note);
    return new NearState(
        fields.number(),
        fields.number(),
        fields.number(),
        fields.number(),
        fields.number(),
        fields.number(),
        fields.number(),
        fields.number(),
        Resp.number(notes.get(0)));
  }

  /** Gives Lua the position of each field, and the other constants of its near libraries. */
  static void addConstants(Map<String, Object> constants) {
    int position = 1;
    for (RecordComponent field : NearState.class.getRecordComponents()) {
      constants.put("NEAR_" + field.getName().toUpperCase(Locale.ROOT), position++);
    }
    constants.put("NEAR_LAYOUT", "'>dddddd'");
    constants.put("NEAR_MEMORY", StoredFormat.NEAR_MEMORY_MICROS);
    constants.put("MOST_INVALIDATIONS", StoredFormat.MOST_INVALIDATIONS);
    constants.put("NOTICE_INVALIDATED", "' " + NearNotices.INVALIDATED + " '");
    constants.put("MOST_PUBLISHED_KEYS", NearNotices.MOST_KEYS);
    constants.put("LONGEST_PUBLISHED_KEY", NearNotices.LONGEST_KEY);
    constants.put("NOTICE_KEY", "' " + NearNotices.KEY + " '");
    constants.put("NOTICE_SETTLED", "' " + NearNotices.SETTLED + " '");
  }
}
