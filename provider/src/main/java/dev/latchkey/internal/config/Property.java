package dev.latchkey.internal.config;

import java.util.function.Function;
import javax.cache.CacheException;

/**
 * One {@code latchkey.} key with its value, and the source to name if either is wrong.
 *
 * @param object the value as it was given, which in {@link java.util.Properties} need not be text
 */
record Property(String source, String key, Object object) {
  static final String PREFIX = "latchkey.";

  String value() {
    return object.toString();
  }

  /** Parses the value. Not for secrets: a bad value is printed. */
  <T> T parse(Function<String, T> parser) {
    try {
      return parser.apply(value());
    } catch (IllegalArgumentException e) {
      throw refused("\"" + value() + "\" is not allowed. Use " + e.getMessage());
    }
  }

  /** Parses a value in whose place somebody may have put an address with its password. */
  <T> T parseSecret(Function<String, T> parser) {
    try {
      return parser.apply(value());
    } catch (IllegalArgumentException e) {
      throw refused("its value is not allowed. Use " + e.getMessage());
    }
  }

  CacheException refused(String reason) {
    return new CacheException("Bad setting " + key + " in " + source + ": " + reason);
  }

  /** Leaves out the value, which may hold a password. */
  @Override
  public String toString() {
    return key + " in " + source;
  }
}
