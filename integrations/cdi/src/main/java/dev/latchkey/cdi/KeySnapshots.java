package dev.latchkey.cdi;

import dev.latchkey.internal.classmodel.ClassAccess;
import dev.latchkey.internal.classmodel.CopyPlans;
import dev.latchkey.internal.copy.Copier;
import java.util.List;
import javax.cache.CacheException;
import javax.cache.annotation.GeneratedCacheKey;
import org.jspecify.annotations.Nullable;

/** Detaches a key from the arguments that it was made of, before the method can change them. */
final class KeySnapshots {
  private static final ClassValue<Boolean> COMPARES_CONTENTS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return ClassAccess.equalsDeclarer(type) != Object.class;
        }
      };

  private final Copier copier;

  KeySnapshots(String cacheName, List<String> sharedTypes) {
    copier = new Copier(cacheName, CopyPlans.sharing(sharedTypes));
  }

  /** Keys of other classes are immutable, by the contract of {@link GeneratedCacheKey}. */
  GeneratedCacheKey of(GeneratedCacheKey key) {
    return key instanceof ParameterKey ours ? new ParameterKey(copyAll(ours.parameters())) : key;
  }

  private List<@Nullable Object> copyAll(List<@Nullable Object> arguments) {
    return arguments.stream().map(this::copy).toList();
  }

  private @Nullable Object copy(@Nullable Object argument) {
    if (argument instanceof ParameterKey.ArrayValue array) {
      return new ParameterKey.ArrayValue(array.kind(), copyAll(array.elements()));
    }
    if (argument == null || !COMPARES_CONTENTS.get(argument.getClass())) {
      return argument;
    }
    try {
      return copier.copyKey(argument).value();
    } catch (CacheException uncopyable) {
      // A cache that stores by reference takes it as it is. Any other refuses it, and says why.
      return argument;
    }
  }
}
