package dev.latchkey.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.latchkey.internal.copy.Copies.Box;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

/** What a template has learned from one part or value must not spoil the copy of another. */
@SuppressWarnings("JdkObsolete") // People cache linked lists too.
class CopyTemplateWideningTest {
  record Pair(Object left, Object right) {}

  private final Copier copier = new Copier("values");

  @Test
  void everyPlainContainerIsCopiedThroughItsWrapper() throws Throwable {
    Box box = new Box("a");
    List<Object> wrappers =
        List.of(
            Collections.unmodifiableList(new ArrayList<>(List.of(box))),
            Arrays.asList(box),
            Collections.unmodifiableList(new LinkedList<>(List.of(box))),
            Collections.unmodifiableSet(new HashSet<>(Set.of(box))),
            Collections.synchronizedSet(new LinkedHashSet<>(Set.of(box))),
            Collections.unmodifiableMap(new HashMap<>(Map.of("a", box))));

    for (Object wrapper : wrappers) {
      StoredValue stored = (StoredValue) read(new Box("outer", wrapper));

      Box copy = (Box) stored.template.copyOut(stored.value);
      assertThat(copy.content).isEqualTo(wrapper).hasSameClassAs(wrapper);
    }
  }

  @Test
  void aWrappedSetFindsAnElementThatWasFirstMetInsideACycle() {
    Box parent = new Box("parent");
    Set<Box> children = new HashSet<>(Set.of(new Box("child", parent)));
    Set<String> tags = new HashSet<>(Set.of("new"));
    Set<Object> groups = Collections.unmodifiableSet(new HashSet<>(Set.of(tags)));
    parent.content = new Object[] {children, tags, groups};

    Object[] copy = (Object[]) ((Box) copier.copyOut(read(parent))).content;

    assertThat(((Set<?>) copy[2]).contains(tags)).isTrue();
  }

  @Test
  void aValueThatCannotBeLearnedLeavesEarlierOnesCovered() throws Throwable {
    Pair immutable = new Pair("a", "b");
    StoredValue earlier = (StoredValue) read(new Box("earlier", new Object[] {immutable}));

    Object streamed = Collections.checkedList(new ArrayList<>(), String.class);
    read(new Box("later", new Object[] {new Pair(streamed, "b")}));

    Box copy = (Box) earlier.template.copyOut(earlier.value);
    assertThat((Object[]) copy.content).containsExactly(immutable);
  }

  @Test
  void anImmutableGraphIsNotWalkedAlongEveryPathOnceItsClassNeedsCopying() {
    Object graph = "leaf";
    for (int i = 0; i < 60; i++) {
      graph = new Pair(graph, graph);
    }
    Object earlier = read(new Box("immutable", graph));

    read(new Box("mutable", new Pair(new Pair(new int[1], "a"), new Pair(new int[1], "b"))));

    Box copy =
        assertTimeoutPreemptively(Duration.ofSeconds(10), () -> (Box) copier.copyOut(earlier));
    assertThat(copy.content == graph).isTrue();
  }

  @Test
  void whatHoldsOnlyACanonicalObjectIsItsOwnCopy() {
    Canonical unit = Canonical.ALL.get(0);
    Supplier<Object> first = () -> unit;
    Supplier<Object> second = () -> unit;
    List<Object> value = new ArrayList<>(List.of(first, second));

    assertThat(copier.copyOut(read(value))).isEqualTo(value);
  }

  static final class Canonical implements Serializable {
    private static final long serialVersionUID = 1;
    static final List<Canonical> ALL = List.of(new Canonical());

    private Object readResolve() {
      return ALL.get(0);
    }
  }

  /** Its constructor fails while it is told to. */
  record Fragile(Object content) {
    static final ThreadLocal<Boolean> BROKEN = ThreadLocal.withInitial(() -> false);

    Fragile {
      if (BROKEN.get()) {
        BROKEN.remove();
        throw new IllegalStateException();
      }
    }
  }

  @Test
  void aFailureInATemplateIsReportedAndNotCopiedOver() {
    Object stored = read(new Fragile(new int[1]));

    Fragile.BROKEN.set(true);

    assertThatThrownBy(() -> copier.copyOut(stored))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("'values'", "Fragile")
        .hasCauseInstanceOf(IllegalStateException.class);
    assertThat(copier.copyOut(stored)).isInstanceOf(Fragile.class);
  }

  @Test
  void anImmutableRecordIsNotConstructedAgainOnceItsClassNeedsCopying() {
    Fragile immutable = new Fragile("text");
    Object earlier = read(new Box("immutable", immutable));
    read(new Box("mutable", new Fragile(new int[1])));

    Fragile.BROKEN.set(true);
    try {
      assertThat(((Box) copier.copyOut(earlier)).content).isSameAs(immutable);
    } finally {
      Fragile.BROKEN.remove();
    }
  }

  /** Stores the value and reads it once, and returns what is stored. */
  private Object read(Object value) {
    Object stored = copier.copyIn(value).value();
    copier.copyOut(stored);
    return stored;
  }
}
