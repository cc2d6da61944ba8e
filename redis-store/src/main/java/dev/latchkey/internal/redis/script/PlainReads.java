package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.ErrorReplyException;
import dev.latchkey.internal.redis.client.PendingReply;
import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.StoredEntry;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads an entry without a script, which is several times cheaper for the server. {@code GETRANGE}
 * bounds what is fetched, and {@code TIME} right behind it says whether the entry was alive.
 * Anything unusual is left to the script: a deadline that has passed (a lock may keep the entry
 * readable), a large value, or bytes that another program or a later release wrote.
 */
public final class PlainReads {
  private static final int LARGEST_BYTES = 1 << 20;
  private static final byte[] GETRANGE = Resp.bytes("GETRANGE");
  private static final byte[] FIRST = Resp.bytes("0");
  private static final byte[] LAST = Resp.bytes(Integer.toString(LARGEST_BYTES));

  private PlainReads() {}

  /** Reads an entry without applying access expiry. The reply is empty if the key is absent. */
  public static <V> PendingReply<Optional<StoredEntry<V>>> read(
      CacheScripts<?, V> scripts, EncodedKey key) {
    byte[][] range = {GETRANGE, key.partition.nameOf(key.bytes), FIRST, LAST};
    PendingReply<List<?>> pending = scripts.keyspace.readWithTime(key, range);
    return () -> {
      try {
        List<?> replies = pending.await();
        byte[] bytes = (byte[]) replies.get(0);
        StoredEntry<V> entry = parse(bytes, new ReplyReader(replies.get(1)), scripts.encoding);
        if (entry != null || bytes.length == 0) {
          return Optional.ofNullable(entry);
        }
      } catch (ErrorReplyException e) {
        if (!e.is("WRONGTYPE")) {
          throw e;
        }
      }
      return scripts.readEntry(key, Expiry.KEEP, /* knownVersion= */ 0).await();
    };
  }

  /** Returns null unless this is a whole entry that was alive at that time. */
  private static <V> @Nullable StoredEntry<V> parse(
      byte[] bytes, ReplyReader time, EntryEncoding<?, V> encoding) {
    ByteBuffer header = ByteBuffer.wrap(bytes);
    int valueAt =
        bytes.length < StoredFormat.SHORT_HEADER
            ? 0
            : StoredFormat.headerSize(header.getShort(0), header.get(StoredFormat.FLAGS_AT));
    if (valueAt == 0 || bytes.length < valueAt || bytes.length > LARGEST_BYTES) {
      return null;
    }
    long version = header.getLong(StoredFormat.VERSION_AT);
    long deadline = header.getLong(StoredFormat.DEADLINE_AT);
    boolean alive = deadline == StoredFormat.NEVER || deadline > time.time();
    if (!alive || deadline > StoredFormat.NEVER || version <= 0 || version >= StoredFormat.NEVER) {
      return null;
    }
    byte[] value = Arrays.copyOfRange(bytes, valueAt, bytes.length);
    return encoding.entry(version, StoredFormat.nanos(deadline), value);
  }
}
