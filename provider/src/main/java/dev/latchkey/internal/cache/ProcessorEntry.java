package dev.latchkey.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.latchkey.store.Hold;
import dev.latchkey.store.Write;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/** The entry that a processor works on. Nothing it does reaches the cache until it has returned. */
final class ProcessorEntry<K, V> implements MutableEntry<K, V> {
  /** The net effect of the processor's calls. */
  enum Effect {
    NONE,
    READ,
    LOADED,
    SET,
    REMOVED
  }

  private final K key;
  private final Hold<K, V> hold;
  private final CacheRuntime<K, V> cache;
  private final View<V> view;
  private @Nullable ConfiguredLoader<K, V> readThrough;
  private @Nullable V value;
  private Effect effect = Effect.NONE;
  private @Nullable Write<V> loaded;
  private boolean removed;

  ProcessorEntry(K key, Hold<K, V> hold, CacheRuntime<K, V> cache, View<V> view) {
    this.key = key;
    this.hold = hold;
    this.cache = cache;
    this.view = view;
    this.readThrough = cache.readThrough;
  }

  Effect effect() {
    return effect;
  }

  /** Returns the put of what the loader gave, whatever the processor has since done to its copy. */
  Write<V> loaded() {
    return requireNonNull(loaded);
  }

  @Override
  public K getKey() {
    return key;
  }

  @Override
  public boolean exists() {
    return effect == Effect.NONE ? hold.found() : value != null;
  }

  @Override
  public @Nullable V getValue() {
    if (effect == Effect.NONE && hold.found()) {
      value = hold.value();
      effect = Effect.READ;
    } else if (effect == Effect.NONE && readThrough != null) {
      loaded = cache.loads.putting(key, readThrough.load(key), view);
      readThrough = null;
      if (loaded != null) {
        value = requireNonNull(loaded.value()).unpack();
        effect = Effect.LOADED;
      }
    }
    return value;
  }

  @Override
  public void setValue(V newValue) {
    cache.arguments.checkEntry(key, newValue);
    value = newValue;
    effect = Effect.SET;
  }

  /** Creating an entry and removing it again amounts to nothing, even for the writer. */
  @Override
  public void remove() {
    removed |= effect != Effect.SET || hold.found() || loaded != null;
    effect = removed ? Effect.REMOVED : Effect.NONE;
    value = null;
    readThrough = null;
  }

  @Override
  public <T> T unwrap(Class<T> type) {
    return Unwrap.first(type, this);
  }
}
