package dev.latchkey.internal.heap;

import static java.util.Objects.requireNonNull;

import dev.latchkey.Codec;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.classmodel.HeapLayout;
import dev.latchkey.store.CacheErrors;
import java.io.IOException;
import javax.cache.CacheException;

/** Keeps each value as the bare array that the cache's codec makes of it. Keys stay objects. */
@SuppressWarnings("unchecked") // The array stands in for the value, as a copy does.
final class ValueEncoder extends ValueCopier {
  private final Codec<Object> codec;
  private final CacheErrors errors;

  ValueEncoder(String cacheName, LatchkeyConfiguration<?, ?> settings, CopyPlans plans) {
    super(cacheName, settings.isStoreByValue(), /* weighing= */ true, plans);
    codec = (Codec<Object>) requireNonNull(settings.getValueCodecFactory()).create();
    errors = new CacheErrors(cacheName);
  }

  @Override
  boolean copies() {
    return true;
  }

  @Override
  <V> Kept<V> keepValue(V value) {
    try {
      byte[] bytes = codec.encode(value);
      return new Kept<>((V) bytes, HeapLayout.saturate(HeapLayout.array(bytes.length, 1)), this);
    } catch (IOException | RuntimeException e) {
      throw failure("encode a " + value.getClass().getTypeName(), e);
    }
  }

  @Override
  <T> T handOut(T stored) {
    try {
      return (T) requireNonNull(codec.decode((byte[]) stored));
    } catch (IOException | RuntimeException e) {
      throw failure("decode its own bytes", e);
    }
  }

  private CacheException failure(String task, Exception cause) {
    return new CacheException(
        errors.aboutCache("its value-codec could not " + task + ". See the cause."), cause);
  }
}
