package dev.latchkey.internal.redis.script;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tags whose removal a server has missed. Beyond a bound they are forgotten, and {@link
 * TagWalks#ANY_TAG} is owed in their place.
 *
 * @param <T> what is kept with each
 */
final class OwedTags<T> {
  static final int MOST_TAGS = 4096;

  private static final int BATCH = 16;

  /** Compared by identity, which tells it from a later one for the same tag. */
  static final class Debt<T> {
    final String tag;
    final T state;

    private Debt(String tag, T state) {
      this.tag = tag;
      this.state = state;
    }
  }

  private final Map<String, Debt<T>> debts = new LinkedHashMap<>();
  private final T stateOfAny;

  OwedTags(T stateOfAny) {
    this.stateOfAny = stateOfAny;
  }

  synchronized void add(String tag, T state) {
    debts.put(tag, new Debt<>(tag, state));
    if (debts.size() > MOST_TAGS) {
      debts.clear();
      add(TagWalks.ANY_TAG, stateOfAny);
    }
  }

  synchronized boolean isEmpty() {
    return debts.isEmpty();
  }

  synchronized List<Debt<T>> some() {
    return debts.values().stream().limit(BATCH).toList();
  }

  synchronized List<Debt<T>> all() {
    return List.copyOf(debts.values());
  }

  /** Notes progress or, with null, the end. A tag that was added again meanwhile starts anew. */
  synchronized void advance(Debt<T> debt, @Nullable T state) {
    if (state == null) {
      debts.remove(debt.tag, debt);
    } else {
      debts.replace(debt.tag, debt, new Debt<>(debt.tag, state));
    }
  }
}
