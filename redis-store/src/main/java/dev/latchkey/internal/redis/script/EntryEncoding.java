package dev.latchkey.internal.redis.script;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.concurrent.ThrottledLog;
import dev.latchkey.internal.redis.codec.Codecs;
import dev.latchkey.internal.redis.codec.KeyFingerprint;
import dev.latchkey.internal.redis.codec.UndecodableException;
import dev.latchkey.store.Packed;
import dev.latchkey.store.StoredChange;
import dev.latchkey.store.StoredEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * Turns one cache's keys and values into what the scripts take, and back.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public final class EntryEncoding<K, V> {
  /** Throttled, since after a deployment every entry may be unreadable. */
  private final ThrottledLog unreadable = new ThrottledLog(EntryEncoding.class, WARNING);

  private final Keyspace keyspace;
  private final Codecs<K, V> codecs;

  /** Creates the encoding of one cache. */
  public EntryEncoding(Keyspace keyspace, Codecs<K, V> codecs) {
    this.keyspace = keyspace;
    this.codecs = codecs;
  }

  /** Encodes a key, or throws if it cannot be stored. */
  public EncodedKey encode(K key) {
    List<KeyFingerprint> fingerprints = new ArrayList<>();
    return new EncodedKey(
        codecs.encodeKey(key, fingerprints), key, fingerprints, keyspace.partitions);
  }

  /** Returns null, and logs why, if the key cannot be decoded. */
  public @Nullable K decode(EncodedKey key) {
    try {
      return codecs.decodeKey(key.bytes);
    } catch (UndecodableException e) {
      warn(e);
      return null;
    }
  }

  /** Does the same, but logs nothing. */
  public @Nullable K decodeQuietly(EncodedKey key) {
    try {
      return codecs.decodeKey(key.bytes);
    } catch (UndecodableException e) {
      return null;
    }
  }

  /**
   * Returns null if this JVM's classes and settings rule the key out. Throws if decoding has itself
   * thrown, as the user's code may do only now and then.
   */
  @Nullable K decodeUnlessForeign(byte[] key) {
    try {
      return codecs.decodeKey(key);
    } catch (UndecodableException e) {
      if (e.getCause() != null) {
        throw e;
      }
      return null;
    }
  }

  /** Decodes the key of an entry that must not be passed over, or throws. */
  public K decodeOrThrow(EncodedKey key) {
    try {
      return codecs.decodeKey(key.bytes);
    } catch (UndecodableException e) {
      throw kept(e, "Remove it with the release that wrote it, or call removeAll or clear.");
    }
  }

  /** Throws unless the value can be decoded, for an entry that must not be passed over. */
  public void ensureReadable(StoredEntry<V> entry) {
    try {
      ((EntryEncoding<?, ?>.Value) entry.value()).decodeAhead();
    } catch (UndecodableException e) {
      throw kept(e, "Put or remove the key.");
    }
  }

  /** Returns an equal key that shares nothing with this one. */
  public K copy(K key) {
    return codecs.decodeKey(codecs.encodeKey(key));
  }

  /** Encodes a value, or throws if it cannot be stored. */
  public Packed<V> pack(V value) {
    return new Value(codecs.encodeValue(value));
  }

  /** Returns the key that a change is about. */
  public EncodedKey keyOf(RecordedChange change) {
    return storedKey(change.key);
  }

  /** Returns null if the change is a clear, or its key cannot be decoded. */
  public @Nullable StoredChange<K, V> change(RecordedChange change) {
    K key = change.type == null ? null : decode(keyOf(change));
    if (change.type == null || key == null) {
      return null;
    }
    return new StoredChange<>(
        change.type,
        key,
        change.value == null ? null : new Value(change.value),
        change.oldValue == null ? null : new Value(change.oldValue),
        change.version);
  }

  /** Returns a key from a field of a reply. */
  EncodedKey storedKey(@Nullable Object bytes) {
    return new EncodedKey(
        (byte[]) requireNonNull(bytes), /* decoded= */ null, List.of(), keyspace.partitions);
  }

  /** Returns the bytes of a value from {@link #pack}, or null for none. */
  byte @Nullable [] bytes(@Nullable Packed<V> value) {
    return value == null ? null : requireNonNull(((EntryEncoding<?, ?>.Value) value).bytes);
  }

  /** Null bytes stand for a value that was not asked for, or is foreign or too large to fetch. */
  StoredEntry<V> entry(long version, long deadline, byte @Nullable [] bytes) {
    return new StoredEntry<>(new Value(bytes), version, deadline);
  }

  /** Reads an entry's version, deadline and value from a reply. */
  StoredEntry<V> entry(ReplyReader reply) {
    return entry(reply.number(), reply.nanos(), reply.bytes());
  }

  private static CacheException kept(UndecodableException cause, String remedy) {
    return new CacheException(
        cause.getMessage()
            + " The entry is kept, since it is locked or its cache is not evictable. "
            + remedy,
        cause);
  }

  private void warn(CacheException cause) {
    unreadable.log(
        keyspace.subject + ": an entry cannot be decoded. If it is evictable, it counts as absent.",
        cause);
  }

  private final class Value implements Packed<V> {
    private final byte @Nullable [] bytes;

    /** What {@link #decodeAhead} decoded, for the next {@link #unpack} only. */
    private final AtomicReference<@Nullable V> decoded = new AtomicReference<>();

    Value(byte @Nullable [] bytes) {
      this.bytes = bytes;
    }

    @Override
    public V unpack() {
      V value = decoded.getAndSet(null);
      if (value != null) {
        return value;
      }
      if (bytes == null) {
        throw new CacheException(
            keyspace.subject
                + ": Redis has something under this key that Latchkey did not write, or that is"
                + " over "
                + Codecs.LARGEST_VALUE
                + " bytes. Put or remove the key.");
      }
      return codecs.decodeValue(bytes);
    }

    @Override
    public boolean isReadable() {
      try {
        decodeAhead();
        return true;
      } catch (CacheException e) {
        warn(e);
        return false;
      }
    }

    void decodeAhead() {
      if (decoded.get() == null) {
        decoded.set(unpack());
      }
    }

    @Override
    public int weight() {
      return 64 + (bytes == null ? 0 : bytes.length);
    }
  }
}
