package dev.latchkey.internal.redis.codec;

import dev.latchkey.internal.classmodel.PendingObject;
import dev.latchkey.internal.classmodel.UnsupportedValueException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;

/** Finds a cycle that no reader could make, since each of its objects needs the next one first. */
final class ShellLessCycles {
  private ShellLessCycles() {}

  /** Takes away the objects that nothing needs (Kahn, 1962). Only a cycle leaves any behind. */
  static void refuseAny(List<PendingObject> objects) {
    List<PendingObject> built = objects.stream().filter(PendingObject::needsItsParts).toList();
    IdentityHashMap<Object, Integer> referrers = new IdentityHashMap<>();
    for (PendingObject object : built) {
      for (Object part : object.parts) {
        if (part instanceof PendingObject pending && pending.needsItsParts()) {
          referrers.merge(pending, 1, Integer::sum);
        }
      }
    }
    Deque<PendingObject> unneeded = new ArrayDeque<>(built);
    unneeded.removeIf(referrers::containsKey);
    while (!unneeded.isEmpty()) {
      for (Object part : unneeded.remove().parts) {
        if (part instanceof PendingObject pending
            && referrers.containsKey(pending)
            && referrers.merge(pending, -1, Integer::sum) == 0) {
          referrers.remove(pending);
          unneeded.add(pending);
        }
      }
    }
    if (!referrers.isEmpty()) {
      throw new UnsupportedValueException(
          "it has a library's object that contains itself, and can be made only from its contents."
              + " Use one of the JDK's mutable collections or a plain class in that cycle");
    }
  }
}
