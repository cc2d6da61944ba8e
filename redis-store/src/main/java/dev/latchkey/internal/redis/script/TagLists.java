package dev.latchkey.internal.redis.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.store.EntryTags;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lists of tags, in the bytes that {@code lib/tags.lua} describes. */
final class TagLists {
  /** The argument of a write that leaves its entry's tags alone. */
  static final byte[] KEEP_ALL = new byte[Integer.BYTES];

  private static final byte GIVEN = (byte) 254;
  private static final byte DERIVED = (byte) 253;

  /** About what Redis spends on a member of a large sorted set, beyond its bytes. */
  private static final int MEMBER_OVERHEAD = 110;

  private TagLists() {}

  /** Returns what a write does to its entry's tags, after its length. */
  static byte[] argument(@Nullable EntryTags tags) {
    if (tags == null) {
      return KEEP_ALL;
    }
    var list = new ByteArrayOutputStream();
    list.write(tags.given() == null ? '+' : '=');
    append(list, GIVEN, tags.given() == null ? Set.of() : tags.given());
    append(list, DERIVED, tags.derived());
    return ByteBuffer.allocate(Integer.BYTES + list.size())
        .putInt(list.size())
        .put(list.toByteArray())
        .array();
  }

  static byte[] of(Set<String> tags) {
    var list = new ByteArrayOutputStream();
    append(list, GIVEN, tags);
    return list.toByteArray();
  }

  static Set<String> parse(byte[] list) {
    List<String> tags = new ArrayList<>();
    for (int end = list.length, at = end - 1; at >= 0; at--) {
      if (list[at] == GIVEN || list[at] == DERIVED) {
        tags.add(new String(list, at + 1, end - at - 1, UTF_8));
        end = at;
      }
    }
    return Set.copyOf(tags);
  }

  /** Returns about how much memory the tags of one entry take, given their {@link #argument}. */
  static long storedBytes(EntryTags tags, EncodedKey key, byte[] argument) {
    long members = 1 + tags.stream().count();
    return 2L * argument.length + members * (key.bytes.length + MEMBER_OVERHEAD);
  }

  private static void append(ByteArrayOutputStream list, byte kind, Set<String> tags) {
    for (String tag : tags) {
      list.write(kind);
      list.writeBytes(tag.getBytes(UTF_8));
    }
  }
}
