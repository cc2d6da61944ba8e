package dev.latchkey.contract;

import dev.latchkey.locking.LockingCache;
import dev.latchkey.locking.Versioned;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.cache.processor.MutableEntry;

/** Every call that changes a present key without a lock's handle. */
enum Mutation {
  PUT,
  GET_AND_PUT,
  PUT_ALL,
  PUT_WITH_TIME_TO_LIVE,
  REPLACE,
  REPLACE_IF_EQUAL,
  REPLACE_IF_VERSION,
  GET_AND_REPLACE,
  INVOKE_SET,
  REMOVE,
  REMOVE_IF_EQUAL,
  REMOVE_IF_VERSION,
  GET_AND_REMOVE,
  REMOVE_KEYS,
  REMOVE_ALL,
  INVOKE_REMOVE,
  ITERATOR_REMOVE;

  static List<Mutation> writes() {
    return Stream.of(values()).filter(mutation -> !mutation.removes()).toList();
  }

  boolean removes() {
    return compareTo(REMOVE) >= 0;
  }

  /** Writes the value to the cache's only key, or removes that key. */
  void apply(LockingCache<String, String> cache, String key, String value) {
    Versioned<String> old = cache.getVersioned(key);
    switch (this) {
      case PUT -> cache.put(key, value);
      case GET_AND_PUT -> cache.getAndPut(key, value);
      case PUT_ALL -> cache.putAll(Map.of(key, value));
      case PUT_WITH_TIME_TO_LIVE -> cache.withTimeToLive(Topic.LONG).put(key, value);
      case REPLACE -> cache.replace(key, value);
      case REPLACE_IF_EQUAL -> cache.replace(key, old.value(), value);
      case REPLACE_IF_VERSION -> cache.replaceIfVersion(key, old.version(), value);
      case GET_AND_REPLACE -> cache.getAndReplace(key, value);
      case INVOKE_SET -> cache.invoke(key, Topic.editing(entry -> entry.setValue(value)));
      case REMOVE -> cache.remove(key);
      case REMOVE_IF_EQUAL -> cache.remove(key, old.value());
      case REMOVE_IF_VERSION -> cache.removeIfVersion(key, old.version());
      case GET_AND_REMOVE -> cache.getAndRemove(key);
      case REMOVE_KEYS -> cache.removeAll(Set.of(key));
      case REMOVE_ALL -> cache.removeAll();
      case INVOKE_REMOVE -> cache.invoke(key, Topic.editing(MutableEntry::remove));
      case ITERATOR_REMOVE -> {
        var iterator = cache.iterator();
        iterator.next();
        iterator.remove();
      }
    }
  }
}
