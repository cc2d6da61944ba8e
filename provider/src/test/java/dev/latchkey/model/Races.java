package dev.latchkey.model;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;

/**
 * Pairs of {@link Operations} that meet in a narrow window. A model checker tries only a few of a
 * random scenario's interleavings in the time that we have, but most of those of one pair.
 */
final class Races {
  private Races() {}

  static Stream<ExecutionScenario> all() {
    return Stream.of(
        race("", "getVersioned", "getAndPut"),
        race("", "replaceIfVersion", "removeIfVersion"),
        race("", "touch", "getAndPut"),
        race("", "touch", "get"),
        race("", "giveRowAway", "get"),
        race("", "giveRowAway", "getVersioned"),
        race("", "giveRowAway", "put"),
        race("", "invoke", "getAndPut"),
        race("", "invoke", "getAndLock"),
        race("", "remove", "lock"),
        race("remove", "putIfAbsent", "invoke"),
        race("", "removePlainly", "put"),
        race("remove", "put", "lock"),
        race("", "putTagged", "invoke"),
        race("putTagged", "removeByTag", "invoke"),
        race("", "replaceIfEqual", "getAndPut"),
        race("", "replaceIfEqual", "invoke"),
        race("", "putIfAbsent", "remove"),
        race("", "putIfAbsent", "giveRowAway"),
        race("", "getAndLock", "put"),
        race("lock", "putAndUnlock", "putAndUnlock"),
        race("lock", "putAndUnlock", "unlock"));
  }

  private static ExecutionScenario race(String prelude, String first, String second) {
    return new ExecutionScenario(
        prelude.isEmpty() ? List.of() : List.of(actor(prelude, 0)),
        List.of(List.of(actor(first, 1)), List.of(actor(second, 2))),
        List.of(actor("getVersioned", 3), actor("lock", 3)),
        null);
  }

  /** An operation's one argument is its thread, or a value, for which that does as well. */
  private static Actor actor(String name, int thread) {
    Method operation =
        Arrays.stream(Operations.class.getMethods())
            .filter(method -> method.getName().equals(name))
            .findFirst()
            .orElseThrow();
    return new Actor(operation, operation.getParameterCount() == 0 ? List.of() : List.of(thread));
  }
}
