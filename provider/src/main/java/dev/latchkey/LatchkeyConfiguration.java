package dev.latchkey;

import javax.cache.configuration.MutableConfiguration;

/**
 * JCache's configuration with Latchkey's own settings.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public class LatchkeyConfiguration<K, V> extends MutableConfiguration<K, V> {
  private static final long serialVersionUID = 1L;
}
