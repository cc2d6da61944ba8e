package dev.latchkey.internal.cache;

import static java.lang.System.Logger.Level.WARNING;

import dev.latchkey.internal.concurrent.TaskQueue;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.cache.integration.CacheLoader;
import javax.cache.integration.CacheLoaderException;
import javax.cache.integration.CompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * The cache's {@link CacheLoader}, with JCache's rules for its failures and for {@code loadAll}.
 */
final class ConfiguredLoader<K, V> {
  private static final System.Logger LOG = System.getLogger(ConfiguredLoader.class.getName());
  private static final int MOST_BACKGROUND_LOADS = 64;

  private final CacheRuntime<K, V> cache;
  private final CacheLoader<K, V> loader;
  private final TaskQueue background;

  ConfiguredLoader(CacheRuntime<K, V> cache, CacheLoader<K, V> loader) {
    this.cache = cache;
    this.loader = loader;
    this.background = new TaskQueue(cache.threads, MOST_BACKGROUND_LOADS);
  }

  @Nullable V load(K key) {
    try {
      return loader.load(key);
    } catch (Exception e) {
      throw wrap(e, cache.errors.about(key) + " could not be loaded.");
    }
  }

  Map<K, V> loadAll(Set<K> keys) {
    try {
      return loader.loadAll(keys);
    } catch (Exception e) {
      throw wrap(e, cache.errors.aboutCache(keys.size() + " keys could not be loaded."));
    }
  }

  void loadAllInBackground(
      List<K> keys, View<V> view, boolean replace, @Nullable CompletionListener listener) {
    background.execute(
        () -> {
          try {
            cache.ensureOpen().loads.preload(keys, this::loadAll, view, replace);
          } catch (RuntimeException | Error e) {
            reportFailure(e, listener);
            return;
          }
          if (listener != null) {
            listener.onCompletion();
          }
        });
  }

  private void reportFailure(Throwable failure, @Nullable CompletionListener listener) {
    String message = cache.errors.aboutCache("loadAll failed.");
    if (listener == null) {
      LOG.log(WARNING, message, failure);
    } else {
      listener.onException(failure instanceof Exception e ? e : wrap(failure, message));
    }
  }

  private static CacheLoaderException wrap(Throwable cause, String message) {
    return cause instanceof CacheLoaderException e ? e : new CacheLoaderException(message, cause);
  }
}
