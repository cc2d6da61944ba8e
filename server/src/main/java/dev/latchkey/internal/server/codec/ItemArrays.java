package dev.latchkey.internal.server.codec;

import static java.lang.invoke.MethodType.methodType;

import dev.latchkey.server.item.Item;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The server's way to the array inside an {@link Item}, which ends with the item's bytes. With it,
 * a value goes from socket to store and back without a copy in between. It is no part of the item's
 * own API, where it would let anyone change what the cache holds.
 */
public final class ItemArrays {
  private static final VarHandle STORED;
  private static final MethodHandle BLANK;
  private static final MethodHandle VIEW_OF;

  static {
    try {
      var item = MethodHandles.privateLookupIn(Item.class, MethodHandles.lookup());
      STORED = item.findVarHandle(Item.class, "stored", byte[].class);
      BLANK = item.findStatic(Item.class, "blank", methodType(Item.class, int.class, int.class));
      VIEW_OF = item.findStatic(Item.class, "viewOf", methodType(Item.class, byte[].class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Item", e);
    }
  }

  private ItemArrays() {}

  /** Returns the item's own array. */
  public static byte[] of(Item item) {
    return (byte[]) STORED.get(item);
  }

  /** Returns where in that array the item's bytes begin. */
  public static int start(Item item) {
    return of(item).length - item.size();
  }

  /** Returns an item of zeros, for the caller to fill before anyone else sees it. */
  public static Item blank(int size) {
    try {
      return (Item) BLANK.invokeExact(size, /* flags= */ 0);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Returns an item that shares the array, or null if that is no item's. */
  static @Nullable Item viewOf(byte[] stored) {
    try {
      return (Item) VIEW_OF.invokeExact(stored);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return (RuntimeException) thrown;
  }
}
