package dev.latchkey.internal.server.protocol.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latchkey.internal.server.command.Unsigned;
import dev.latchkey.internal.server.protocol.ReplyBuffer;
import dev.latchkey.server.item.Key;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request line, read from left to right. Its words have one byte in each character. */
final class CommandTokens {
  private static final byte[] NOREPLY = " noreply".getBytes(ISO_8859_1);
  private static final int LONGEST_BLOCK = Integer.MAX_VALUE - 2;

  private static final Pattern PLAIN = Pattern.compile("[^\\x00-\\x20\\x7f]+");

  private static final long LOW_BITS = 0x0101010101010101L;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] line;
  private int position;
  private int end;
  private int keyStart;
  private int keyLength;

  /** Reads the start of an array, which must not change until the request is complete. */
  CommandTokens(byte[] line, int length) {
    this.line = line;
    end = length;
    trim();
  }

  boolean hasNext() {
    return position < end;
  }

  /** Returns the next word, or an empty one at the end. */
  String next() {
    int start = position;
    return new String(line, start, skipWord(), ISO_8859_1);
  }

  /** Returns the next word as a key, or null at the end. Call {@link #expectKeys} first. */
  @Nullable Key nextKey() {
    keyStart = position;
    keyLength = skipWord();
    return keyLength == 0 ? null : Key.of(line, keyStart, keyLength);
  }

  /** Returns the word after the command, or null if there is none that can be a key. */
  @Nullable Key secondWordAsKey() {
    int start = skipSpaces(endOfWord(position));
    int length = endOfWord(start) - start;
    return length == 0 || length > Key.MAX_SIZE ? null : Key.of(line, start, length);
  }

  /** Returns up to so many of the keys that {@link #nextKey} is going to return. */
  List<Key> peekKeys(int most) {
    List<Key> keys = new ArrayList<>(most);
    for (int i = position, wordEnd; i < end && keys.size() < most; i = skipSpaces(wordEnd)) {
      wordEnd = endOfWord(i);
      keys.add(Key.of(line, i, wordEnd - i));
    }
    return keys;
  }

  /** Adds what {@link #nextKey} last returned to a reply. */
  ReplyBuffer echoKey(ReplyBuffer replies) {
    return replies.add(line, keyStart, keyLength);
  }

  /** Returns how many words are left. */
  int count() {
    int count = 0;
    for (int i = position; i < end; i = skipSpaces(endOfWord(i))) {
      count++;
    }
    return count;
  }

  /** Refuses the request unless that many words are left. */
  void expect(int least, int most) {
    int count = count();
    if (count < least || count > most) {
      throw RefusedCommandException.unknown();
    }
  }

  /** Refuses the request unless each word that is left can be a key. */
  void expectKeys() {
    for (int i = position; end - i > Key.MAX_SIZE; i = skipSpaces(endOfWord(i))) {
      if (endOfWord(i) - i > Key.MAX_SIZE) {
        throw RefusedCommandException.badFormat();
      }
    }
  }

  /** Takes {@code noreply} off the end, and returns whether it was there. */
  boolean takeNoreply() {
    int start = end - NOREPLY.length;
    if (start < Math.max(0, position - 1)
        || !Arrays.equals(line, start, end, NOREPLY, 0, NOREPLY.length)) {
      return false;
    }
    end = start;
    trim();
    return true;
  }

  /** Returns whether a key can stand in a reply as it is. */
  static boolean isPlain(String word) {
    return PLAIN.matcher(word).matches();
  }

  static Key key(String word) {
    return key(word.getBytes(ISO_8859_1));
  }

  static Key key(byte[] bytes) {
    if (bytes.length == 0 || bytes.length > Key.MAX_SIZE) {
      throw RefusedCommandException.badFormat();
    }
    return Key.of(bytes);
  }

  static long signed(String word, String complaint) {
    try {
      return Long.parseLong(word);
    } catch (NumberFormatException e) {
      throw RefusedCommandException.client(complaint);
    }
  }

  static long exptime(String word) {
    return signed(word, "invalid exptime argument");
  }

  static long unsigned(String word) {
    return Unsigned.parse(word).orElseThrow(RefusedCommandException::badFormat);
  }

  static int flags(String word) {
    long flags = unsigned(word);
    if (flags >>> 32 != 0) {
      throw RefusedCommandException.badFormat();
    }
    return (int) flags;
  }

  /** Without a length, a data block could only be read as commands, so that ends the connection. */
  static int blockLength(String word) {
    long length = Unsigned.parse(word).orElse(-1);
    if (length < 0 || length > LONGEST_BLOCK) {
      throw RefusedCommandException.badFormat().andClose();
    }
    return (int) length;
  }

  /** Moves to the word after this one, and returns this one's length. */
  private int skipWord() {
    int length = endOfWord(position) - position;
    position = skipSpaces(position + length);
    return length;
  }

  private void trim() {
    position = skipSpaces(position);
    while (end > position && line[end - 1] == ' ') {
      end--;
    }
  }

  /** Looks at eight bytes at a step (Warren, "Hacker's Delight", 6-1), as keys can be long. */
  private int endOfWord(int from) {
    int i = from;
    for (; i + Long.BYTES <= end; i += Long.BYTES) {
      long zeroAtSpaces = (long) LONGS.get(line, i) ^ (' ' * LOW_BITS);
      long found = (zeroAtSpaces - LOW_BITS) & ~zeroAtSpaces & (LOW_BITS << 7);
      if (found != 0) {
        return i + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    while (i < end && line[i] != ' ') {
      i++;
    }
    return i;
  }

  private int skipSpaces(int from) {
    int i = from;
    while (i < end && line[i] == ' ') {
      i++;
    }
    return i;
  }
}
