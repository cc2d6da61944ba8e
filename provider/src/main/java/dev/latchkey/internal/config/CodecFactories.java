package dev.latchkey.internal.config;

import dev.latchkey.Codec;
import javax.cache.configuration.Factory;
import org.jspecify.annotations.Nullable;

/** Parses the codec settings. The result is null for {@code none}. */
final class CodecFactories {
  private CodecFactories() {}

  static <T> @Nullable Factory<Codec<T>> forKeys(Property property, ClassLoader loader) {
    if (JsonCodecFactory.isNamedBy(property)) {
      throw property.refused(
          "json is only for values, since equal keys may have different JSON. Remove the setting");
    }
    return NamedFactory.of(property, Codec.class, loader);
  }

  static <T> @Nullable Factory<Codec<T>> forValues(
      Property property, Class<?> declared, ClassLoader loader) {
    return JsonCodecFactory.isNamedBy(property)
        ? JsonCodecFactory.of(property, declared, loader)
        : NamedFactory.of(property, Codec.class, loader);
  }
}
