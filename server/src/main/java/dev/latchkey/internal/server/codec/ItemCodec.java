package dev.latchkey.internal.server.codec;

import dev.latchkey.Codec;
import dev.latchkey.server.item.Item;
import java.io.IOException;

/** Stores an item as its own array, which neither way copies. */
public final class ItemCodec implements Codec<Item> {
  @Override
  public byte[] encode(Item item) {
    return ItemArrays.of(item);
  }

  @Override
  public Item decode(byte[] bytes) throws IOException {
    Item item = ItemArrays.viewOf(bytes);
    if (item == null) {
      throw new IOException("These bytes were not written as a memcached item.");
    }
    return item;
  }
}
