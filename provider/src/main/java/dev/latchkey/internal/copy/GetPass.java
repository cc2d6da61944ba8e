package dev.latchkey.internal.copy;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** One copy of a stored value. For a tree it stays empty. */
final class GetPass extends CopyPass {
  private static final int MAX_NEEDLESS_COPIES = 4096;

  /** An enclosing object that a part may refer back to. */
  private record Ancestor(Object source, Object copy, @Nullable Ancestor outer) {}

  private @Nullable Ancestor innermost;

  /** The other objects that may be met again. */
  private @Nullable MetObjects earlier;

  private int latestAliasTime = -1;
  private int needlessCopies;

  @Override
  void announce(Object copy, Object source, int traits) {
    if ((traits & CopyStep.ALIASED) != 0) {
      earlier = earlier == null ? new MetObjects() : earlier;
      earlier.setCopy(earlier.add(source), copy);
    }
    if ((traits & CopyStep.REFERRED_BACK) != 0) {
      innermost = new Ancestor(source, copy, innermost);
    }
  }

  /** Ends the copy of an object that was announced as {@link CopyStep#REFERRED_BACK}. */
  void leave() {
    innermost = requireNonNull(innermost).outer;
    if (innermost == null) {
      fillSince(0);
    }
  }

  @Nullable Object ancestorCopy(@Nullable Object source) {
    for (Ancestor each = innermost; each != null; each = each.outer) {
      if (each.source == source) {
        return each.copy;
      }
    }
    return null;
  }

  @Nullable Object earlierCopy(@Nullable Object source) {
    MetObjects met = earlier;
    int number = met == null || source == null ? -1 : met.find(source);
    if (met == null || number < 0) {
      return null;
    }
    latestAliasTime = tick();
    return met.copyOf(number);
  }

  @Override
  boolean keysMayBeIncomplete(int traits) {
    return innermost != null && ((traits & CopyStep.KEYS_IN_CYCLE) != 0 || anyUnfilled());
  }

  @Override
  void completeSince(int mark) {
    if (latestAliasTime >= mark && anyUnfilledBefore(mark)) {
      throw new NotCoveredException("a part that must be complete may hold an unfilled set");
    }
    fillSince(mark);
  }

  /** Such objects are not tracked, so each is met once for every path, and paths can be many. */
  @Override
  Object unchanged(Object source) {
    if (++needlessCopies > MAX_NEEDLESS_COPIES) {
      throw new NotCoveredException("its immutable parts have to be tracked");
    }
    return source;
  }
}
