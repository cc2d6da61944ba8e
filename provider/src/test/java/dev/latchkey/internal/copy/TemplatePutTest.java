package dev.latchkey.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.latchkey.internal.copy.Copies.Box;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A put through a template must trust nothing that the caller's value was like before. */
@SuppressWarnings({"ArrayRecordComponent", "UnnecessaryStringBuilder"}) // They are mutable parts.
class TemplatePutTest {
  /** Runs an action in the middle of the put that copies it. */
  record Meddler(int[] mutable, Action action) {
    Meddler {
      action.run();
    }
  }

  enum Action {
    PENDING;

    private static final ThreadLocal<Queue<Runnable>> NEXT =
        ThreadLocal.withInitial(ArrayDeque::new);

    void run() {
      Optional.ofNullable(NEXT.get().poll()).ifPresent(Runnable::run);
    }
  }

  /** Every copy has one more list around its content. */
  record Nesting(List<Object> content) {
    Nesting {
      content = new ArrayList<>(List.of(content));
    }
  }

  static final class Counted implements Serializable {
    private static final long serialVersionUID = 1;
    static final AtomicInteger HOOKS = new AtomicInteger();

    private Object readResolve() {
      HOOKS.incrementAndGet();
      return this;
    }
  }

  private final Copier copier = new Copier("values");

  @Test
  void aCacheThatIsOnlyWrittenComesToPutThroughItsTemplate() {
    StoredValue stored = null;
    for (int i = 0; i < 40; i++) {
      stored = (StoredValue) copier.copyIn(new Box("box" + i, new int[i])).value();
    }

    assertThat(stored.template).isNotNull().isNotSameAs(CopyTemplate.NONE);
  }

  @Test
  void aPartThatHasTurnedMutableIsCopied() {
    Box box = new Box("a", Optional.of("text"));
    warmUp(box);
    int[] numbers = {1};
    box.content = Optional.of(numbers);

    Object stored = copier.copyIn(box).value();
    numbers[0] = 2;
    ((int[]) ((Optional<?>) ((Box) copier.copyOut(stored)).content).orElseThrow())[0] = 3;

    assertThat(((Optional<?>) ((Box) copier.copyOut(stored)).content).orElseThrow())
        .isEqualTo(new int[] {1});
  }

  @Test
  void whatAConstructorAddsIsNotSharedWithReaders() throws Throwable {
    Nesting value = new Nesting(new ArrayList<>());
    copier.copyOut(new StoredValue(value, null));

    StoredValue stored = (StoredValue) copier.copyInByTemplate(value).value();

    assertThat(stored.template).isNull();
  }

  @Test
  void aMutablePartThatArrivesDuringThePutIsCopied() {
    List<Object> list = new ArrayList<>(List.of(meddler(), "text"));
    warmUp(list);
    StringBuilder late = new StringBuilder("late");
    Action.NEXT.get().add(() -> list.set(1, late));

    List<?> copy = (List<?>) copier.copyOut(copier.copyIn(list).value());

    assertThat(copy.get(1)).isNotSameAs(late).hasToString("late");
  }

  @Test
  void aListOrMapThatShrinksDuringThePutIsCopiedAsItEndsUp() {
    List<Object> list = new ArrayList<>(List.of(meddler(), "text"));
    warmUp(list);
    Action.NEXT.get().add(() -> list.remove(1));
    assertThat((List<?>) copier.copyOut(copier.copyIn(list).value())).hasSize(1);

    Map<String, Object> map = new HashMap<>(Map.of("a", meddler(), "b", "text"));
    warmUp(map);
    Action.NEXT.get().add(() -> map.remove("b"));
    assertThat(((Map<?, ?>) copier.copyOut(copier.copyIn(map).value())).keySet())
        .isEqualTo(Set.of("a"));
  }

  @Test
  void aHookRunsOnceInAPutThatDoesNotFit() {
    Object[] value = {new Counted(), "text"};
    warmUp(value);
    value[1] = new StringBuilder();

    for (int i = 0; i < 100; i++) {
      Counted.HOOKS.set(0);
      copier.copyIn(value);
      assertThat(Counted.HOOKS).hasValue(1);
    }
  }

  @Test
  void aRefusalStillNamesThePath() {
    Box box = new Box("a", new ArrayList<>(List.of("text")));
    warmUp(box);
    box.content = new ArrayList<>(List.of(Thread.currentThread()));

    assertThatThrownBy(() -> copier.copyIn(box)).hasMessageContaining("Box.content[0]");
  }

  @Test
  void aChainThatIsTooDeepForATemplateIsStillCopied() {
    Box chain = new Box("end", new Box("end"));
    warmUp(chain);
    for (int i = 0; i < 20_000; i++) {
      chain = new Box("link", chain);
    }

    int length = 0;
    Object copy = copier.copyOut(copier.copyIn(chain).value());
    for (; copy instanceof Box box; copy = box.content) {
      length++;
    }

    assertThat(length).isEqualTo(20_002);
  }

  @Test
  void manyObjectsThatAreMetTwiceStayShared() throws Throwable {
    List<Box> boxes = Stream.generate(() -> new Box("a")).limit(10_000).toList();
    List<Box> twice = new ArrayList<>(boxes);
    twice.addAll(boxes);
    warmUp(new ArrayList<>(List.of(new Box("a"))));

    List<?> copy = (List<?>) copier.copyOut(copier.copyInByTemplate(twice).value());

    for (int i = 0; i < boxes.size(); i++) {
      assertThat(copy.get(i)).isSameAs(copy.get(i + boxes.size())).isNotSameAs(boxes.get(i));
      assertThat(copy.get(i)).isNotSameAs(copy.get(i + 1));
    }
  }

  @Test
  void threadSafeCollectionsMayChangeThroughout() throws Exception {
    List<Map<Integer, Box>> maps =
        List.of(new ConcurrentHashMap<>(), new ConcurrentSkipListMap<>());
    List<Collection<Box>> collections =
        List.of(new CopyOnWriteArrayList<>(), new ConcurrentLinkedQueue<>());
    Map<Integer, Box> locked = Collections.synchronizedMap(new HashMap<>());
    IntConsumer add =
        i -> {
          maps.forEach(map -> map.put(i, new Box("box" + i)));
          collections.forEach(collection -> collection.add(new Box("box" + i)));
          locked.put(i, new Box("box" + i));
        };
    add.accept(-1);
    Object[] concurrent = Stream.concat(maps.stream(), collections.stream()).toArray();
    warmUp(concurrent);
    AtomicBoolean done = new AtomicBoolean();
    Thread writer =
        new Thread(
            () -> {
              for (int i = 0; !done.get(); i = (i + 1) % 20) {
                int gone = (i + 10) % 20;
                add.accept(i);
                maps.forEach(map -> map.remove(gone));
                collections.forEach(collection -> collection.remove(new Box("box" + gone)));
                locked.remove(gone);
              }
            });
    writer.start();
    try {
      for (int i = 0; i < 1000; i++) {
        Object fast = assertDoesNotThrow(() -> copier.copyInByTemplate(concurrent)).value();
        Object[] copies = (Object[]) copier.copyOut(fast);
        for (int j = 0; j < copies.length; j++) {
          assertHasItsOwnLastingBox(copies[j], concurrent[j]);
        }
        assertHasItsOwnLastingBox(copier.copyOut(copier.copyIn(locked).value()), locked);
      }
    } finally {
      done.set(true);
      writer.join();
    }
  }

  private static void assertHasItsOwnLastingBox(Object copy, Object original) {
    assertThat(copy).hasSameClassAs(original);
    assertThat(lastingBox(copy)).isEqualTo(new Box("box-1")).isNotSameAs(lastingBox(original));
  }

  private static Object lastingBox(Object container) {
    return container instanceof Map<?, ?> map
        ? map.get(-1)
        : ((Collection<?>) container).iterator().next();
  }

  private static Meddler meddler() {
    return new Meddler(new int[1], Action.PENDING);
  }

  /** Teaches the template this value, and puts it until the next put will try the template. */
  private void warmUp(Object value) {
    for (int i = 0; i < 40; i++) {
      copier.copyOut(copier.copyIn(value).value());
    }
  }
}
