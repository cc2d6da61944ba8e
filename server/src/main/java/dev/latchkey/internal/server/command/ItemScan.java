package dev.latchkey.internal.server.command;

import static java.util.Objects.requireNonNull;

import dev.latchkey.locking.Versioned;
import dev.latchkey.server.item.Item;
import dev.latchkey.server.item.Key;
import java.util.Iterator;
import javax.cache.Cache;
import org.jspecify.annotations.Nullable;

/** A walk that meets, once each, the items that are in the cache from its start to its end. */
public final class ItemScan {
  private final Iterator<Cache.Entry<Key, Item>> entries;
  private Cache.@Nullable Entry<Key, Item> current;

  /** Starts before the first item. */
  public ItemScan(Cache<Key, Item> cache) {
    entries = cache.iterator();
  }

  /** Moves to the next item, and returns whether there is one. */
  public boolean advance() {
    current = entries.hasNext() ? entries.next() : null;
    return current != null;
  }

  /** Returns the current item's key. */
  public Key key() {
    return requireNonNull(current).getKey();
  }

  /** Returns the current item. */
  @SuppressWarnings("unchecked") // A class literal has no type arguments.
  public Versioned<Item> entry() {
    return requireNonNull(current).unwrap(Versioned.class);
  }
}
