package dev.latchkey.internal.server.protocol;

import static dev.latchkey.internal.server.protocol.TransferBudget.SMALL_BYTES;

import dev.latchkey.internal.server.codec.ItemArrays;
import dev.latchkey.server.item.Item;
import io.netty.buffer.ByteBuf;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.SoftReference;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a session has yet to send. Text and small values are copied into one array. A large value is
 * sent slice by slice from the item itself, as the client takes it.
 *
 * <p>A large value counts against the {@link TransferBudget}, and waits if that is used up. But on
 * the heap store it is the cache's own array, which costs nothing unless the cache lets go of it.
 * There it never waits: beyond the budget it is held softly, and the client is disconnected in the
 * rare case that the item was replaced and the collector needed its memory.
 */
public final class ReplyBuffer {
  /** A slice stays in memory until the client takes it, so only one with a share is large. */
  private static final int LARGE_SLICE_BYTES = 128 * 1024;

  private static final int SMALL_SLICE_BYTES = 2 * SMALL_BYTES;
  private static final int KEPT_CAPACITY = 4096;
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  /** The end of an array, from {@code start} on. The array is null if it was collected. */
  private record Part(Supplier<byte @Nullable []> array, int start) {}

  private final TransferBudget.Share share;
  private final boolean cacheHasValues;
  private final Runnable onValueLost;

  /** Large values, and the text before each of them. All of it goes before {@link #text}. */
  private final Queue<Part> queued = new ArrayDeque<>();

  private long queuedBytes;
  private int sentOfFirst;
  private byte[] text = new byte[256];
  private int length;

  /** Bytes of the share that {@link #reserve} took and {@link #data} has not used yet. */
  private int reserved;

  ReplyBuffer(TransferBudget.Share share, boolean cacheHasValues, Runnable onValueLost) {
    this.share = share;
    this.cacheHasValues = cacheHasValues;
    this.onValueLost = onValueLost;
  }

  /** Adds text that has one byte in each character, as the words of a request do. */
  @SuppressWarnings("deprecation") // It takes each character's low byte, which is all there is.
  public ReplyBuffer add(String bytes) {
    makeRoom(bytes.length());
    bytes.getBytes(0, bytes.length(), text, length);
    length += bytes.length();
    return this;
  }

  public ReplyBuffer add(byte[] bytes, int offset, int count) {
    makeRoom(count);
    System.arraycopy(bytes, offset, text, length, count);
    length += count;
    return this;
  }

  /** Adds 32 bits in network order. */
  public ReplyBuffer addInt(int bits) {
    makeRoom(Integer.BYTES);
    INTS.set(text, length, bits);
    length += Integer.BYTES;
    return this;
  }

  /** Adds 64 bits in network order. */
  public ReplyBuffer addLong(long bits) {
    return addInt((int) (bits >>> 32)).addInt((int) bits);
  }

  public ReplyBuffer word(String word) {
    return add(' ').add(word);
  }

  /** Adds a number that is not negative. */
  public ReplyBuffer word(long number) {
    return add(' ').digits(number);
  }

  public ReplyBuffer endLine() {
    return add('\r').add('\n');
  }

  public void line(String line) {
    add(line).endLine();
  }

  /** Adds a line that ends in a message, which may quote a key and so must be made harmless. */
  public void line(String code, String message) {
    add(code).word(message.replaceAll("[^ -~]", "?")).endLine();
  }

  /** Returns whether there is memory to send this item. If not, drop it and read it again later. */
  public boolean reserve(Item item) {
    if (item.size() > SMALL_BYTES && !cacheHasValues) {
      if (!share.tryTake(item.size())) {
        return false;
      }
      reserved += item.size();
    }
    return true;
  }

  /**
   * For values that cannot be read a second time, and so cannot be reserved: returns whether the
   * budget is within its limit, after disconnecting stalled clients if need be.
   */
  public boolean tryMakeRoom() {
    return cacheHasValues || !share.isEmpty() || share.hasRoom();
  }

  /** Adds an item's flags and size. */
  public ReplyBuffer describe(Item item) {
    return word(Integer.toUnsignedLong(item.flags())).word(item.size());
  }

  /** Adds an item's data block, as the text protocol has it. */
  public void data(Item item) {
    value(item).endLine();
  }

  /** Adds an item's bytes. */
  public ReplyBuffer value(Item item) {
    int size = item.size();
    if (size > SMALL_BYTES) {
      byte[] before = Arrays.copyOf(text, length);
      queuedBytes += length + size;
      queued.add(new Part(() -> before, 0));
      queued.add(new Part(hold(item), ItemArrays.start(item)));
      length = 0;
    } else {
      makeRoom(size);
      item.copyTo(0, text, length, size);
      length += size;
    }
    return this;
  }

  public boolean isEmpty() {
    return length == 0 && queued.isEmpty();
  }

  /** Returns whether this should be sent before more is added. */
  public boolean isFull() {
    return length >= SMALL_BYTES || !queued.isEmpty();
  }

  /** Removes and returns the next slice. */
  public ByteBuf take(IntFunction<ByteBuf> allocator) {
    int most = share.isEmpty() ? SMALL_SLICE_BYTES : LARGE_SLICE_BYTES;
    ByteBuf slice = allocator.apply(queuedBytes > most ? most : (int) queuedBytes + length);
    while (!queued.isEmpty() && slice.readableBytes() < most) {
      Part first = queued.element();
      byte[] array = first.array.get();
      if (array == null) {
        clear();
        onValueLost.run();
        return slice;
      }
      int from = first.start + sentOfFirst;
      int count = Math.min(array.length - from, most - slice.readableBytes());
      slice.writeBytes(array, from, count);
      sentOfFirst += count;
      queuedBytes -= count;
      if (from + count == array.length) {
        queued.remove();
        sentOfFirst = 0;
      }
    }
    share.moved(slice.readableBytes());
    if (queued.isEmpty()) {
      slice.writeBytes(text, 0, length);
      clearText();
    }
    return slice;
  }

  /** Gives back the memory of replies that the socket has taken, or that were never made. */
  public void releaseUnused() {
    if (queued.isEmpty()) {
      reserved = 0;
      share.release();
    }
  }

  public void clear() {
    queued.clear();
    queuedBytes = 0;
    clearText();
    releaseUnused();
  }

  private void clearText() {
    length = 0;
    if (text.length > KEPT_CAPACITY) {
      text = new byte[KEPT_CAPACITY];
    }
  }

  private Supplier<byte @Nullable []> hold(Item item) {
    byte[] array = ItemArrays.of(item);
    if (!cacheHasValues) {
      share.take(Math.max(0, item.size() - reserved));
      reserved = 0;
    } else if (!share.tryTake(item.size())) {
      return new SoftReference<>(array)::get;
    }
    return () -> array;
  }

  private ReplyBuffer digits(long number) {
    return (number < 10 ? this : digits(number / 10)).add((char) ('0' + number % 10));
  }

  private ReplyBuffer add(char ascii) {
    makeRoom(1);
    text[length++] = (byte) ascii;
    return this;
  }

  private void makeRoom(int more) {
    if (length + more > text.length) {
      text = Arrays.copyOf(text, Math.max(2 * text.length, length + more + 64));
    }
  }
}
