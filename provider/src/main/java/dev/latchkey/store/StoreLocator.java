package dev.latchkey.store;

import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * Completes a {@code latchkey.store} that has no address, such as {@code redis}, from a framework's
 * own settings. The framework puts it under {@link #KEY} in the properties of {@code
 * getCacheManager}.
 */
@FunctionalInterface
public interface StoreLocator {
  /** The key under which a manager looks for one. */
  String KEY = "latchkey.store-locator";

  /**
   * Returns {@code latchkey.store} with an address, and any other settings that go with it, or null
   * if the name means nothing here. Every other source overrides those other settings.
   *
   * @param storeName the value of {@code latchkey.store}, in lower case
   */
  @Nullable Properties locate(String storeName);
}
