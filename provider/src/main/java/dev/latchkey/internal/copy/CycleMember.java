package dev.latchkey.internal.copy;

import dev.latchkey.internal.classmodel.ClassShape;
import dev.latchkey.internal.classmodel.ContainerShape;
import dev.latchkey.internal.classmodel.ObjectShape;
import dev.latchkey.internal.classmodel.StreamedShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One object of a {@link CycleCopier}, and how far its copy has come. */
final class CycleMember {
  enum Kind {
    /** Has fields, which are set as its parts come to exist, and no hooks. */
    PLAIN,
    CONTAINER,
    /** Has a shell, and a hook to run. */
    HOOKED,
    STREAMED,
    /** Comes to exist only from its parts. */
    BUILT
  }

  final CopyNode node;
  final Kind kind;
  final List<CycleMember> referrers = new ArrayList<>(2);

  /** Its shell, and any duplicates that records' constructors took before it was full. */
  final List<Object> shells = new ArrayList<>(1);

  int missingParts;
  int unfinishedParts;
  boolean exists;
  boolean started;
  boolean done;

  /** Whether a container must be filled again, since a fill failed or a part was replaced. */
  boolean stale;

  CycleMember(CopyNode node) {
    this.node = node;
    this.kind = kindOf(node);
  }

  private static Kind kindOf(CopyNode node) {
    ClassShape shape = node.shape;
    boolean mayBeProxy = node.parent != null && node.parent.shape.proxiedParts;
    if (shape.resolves && mayBeProxy) {
      return Kind.BUILT; // The shell of a serialization proxy has the wrong class to hand out.
    } else if (shape instanceof ObjectShape) {
      return shape.runsHooks() ? Kind.HOOKED : Kind.PLAIN;
    } else if (shape instanceof StreamedShape && !(node.subject instanceof Record)) {
      return Kind.STREAMED;
    }
    return shape instanceof ContainerShape ? Kind.CONTAINER : Kind.BUILT;
  }

  /** Sets the fields whose values exist by now, unless a hook has run and may have changed them. */
  void link() throws IllegalAccessException {
    if (kind == Kind.PLAIN || (kind == Kind.HOOKED && !started)) {
      ((ObjectShape) node.shape).link(node.subject, shells.get(0), parts());
    }
  }

  void tryFill() {
    try {
      fill();
    } catch (RuntimeException tooEarly) {
      stale = true; // A key may be half made. A real failure recurs in the last refill.
    }
  }

  void fill() {
    for (Object shell : shells) {
      ((ContainerShape) node.shape).fill(node.subject, shell, parts());
    }
    stale = false;
  }

  /** Whether it needs no refill: it is not stale, and a hashed container finds all its keys. */
  boolean isSound() {
    if (stale || !node.shape.hashed) {
      return !stale;
    }
    return findsItsKeys(node.copy) && shells.stream().skip(1).allMatch(CycleMember::findsItsKeys);
  }

  static boolean findsItsKeys(@Nullable Object container) {
    Object keys = container instanceof Map<?, ?> map ? map.keySet() : container;
    if (keys instanceof Set<?> set) {
      for (Object key : set) {
        if (!set.contains(key)) {
          return false;
        }
      }
    }
    return true;
  }

  /** The copies of its parts, with null for those that do not exist yet. */
  Object[] parts() {
    Object[] parts = node.parts.clone();
    for (int i = 0; i < parts.length; i++) {
      if (parts[i] instanceof CopyNode part) {
        parts[i] = part.copy;
      }
    }
    return parts;
  }
}
