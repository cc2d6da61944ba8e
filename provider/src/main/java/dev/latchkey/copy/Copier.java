package dev.latchkey.copy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import javax.cache.CacheException;

/** Copies the keys and values of one cache. */
public final class Copier {
  /** A copy, and its estimated heap bytes. */
  public record Copy(Object value, int weight) {}

  private final String cacheName;
  private final Sizer sizer = new Sizer();

  public Copier(String cacheName) {
    this.cacheName = cacheName;
  }

  /** Copies a value on its way into the cache. */
  public Copy copyIn(Object value) {
    return new Copy(copyOut(value), sizer.weigh(value));
  }

  /** Copies a key on its way into the cache. */
  public Copy copyKey(Object key) {
    Copy copy = copyIn(key);
    if (!key.equals(copy.value()) || key.hashCode() != copy.value().hashCode()) {
      throw new CacheException(
          "Cache '" + cacheName + "' is store-by-value, and a copy of the key does not equal it");
    }
    return copy;
  }

  /** Copies an earlier copy on its way out of the cache. */
  @SuppressWarnings("unchecked")
  public <T> T copyOut(T stored) {
    if (stored instanceof String || stored instanceof Long || stored instanceof Integer) {
      return stored;
    }
    try {
      var bytes = new ByteArrayOutputStream();
      try (var out = new ObjectOutputStream(bytes)) {
        out.writeObject(stored);
      }
      return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new CacheException("Cache '" + cacheName + "' is store-by-value and cannot copy", e);
    }
  }
}
