package dev.latchkey.internal.redis;

import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** Judges what {@link FailoverWorkload} has recorded, against what the caches hold in the end. */
final class FailoverHistory {
  private static final String ABSENT = "null";

  record CacheKey(String cache, String name) {}

  /**
   * A line of the history. A call whose outcome is unknown may or may not have taken effect.
   *
   * @param value what it wrote or read
   * @param before for an increment, what the lock came with
   */
  record Call(String kind, CacheKey key, String outcome, String value, String before, long token) {
    static Call parse(String line) {
      String[] words = line.split(" ", -1);
      boolean locked = words.length > 5;
      return new Call(
          words[0],
          new CacheKey(words[1], words[2]),
          words[3],
          words[4],
          locked ? words[5] : ABSENT,
          locked ? Long.parseLong(words[6]) : 0);
    }

    boolean acknowledged() {
      return outcome.equals("acknowledged");
    }
  }

  private final Map<String, List<Call>> violations = new TreeMap<>();

  private FailoverHistory() {}

  /** Returns the calls so far, from a file that may still be growing. */
  static List<Call> read(Path file) throws IOException {
    String text = Files.readString(file);
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(Call::parse).toList();
  }

  /** Returns a line for each kind of violation, with their number and the first of them. */
  static List<String> violations(List<Call> calls, Function<CacheKey, String> finalValues) {
    FailoverHistory history = new FailoverHistory();
    calls.stream()
        .collect(groupingBy(Call::key))
        .forEach(
            (key, its) -> {
              String last = String.valueOf(finalValues.apply(key));
              if (its.get(0).kind().equals("increment")) {
                history.checkCounter(its, last);
              } else {
                List<Call> all = new ArrayList<>(its);
                all.add(new Call("read", key, "acknowledged", last, ABSENT, 0));
                history.checkRegister(all, /* evictable= */ !key.cache().equals("kept"));
              }
            });
    return history.violations.entrySet().stream()
        .map(
            kind ->
                "%d x %s, as %s"
                    .formatted(kind.getValue().size(), kind.getKey(), kind.getValue().get(0)))
        .toList();
  }

  /** Each value names its increment, so the last one leads back through all that took effect. */
  private void checkCounter(List<Call> increments, String last) {
    Map<String, Call> byValue = new HashMap<>();
    Set<Long> tokens = new HashSet<>();
    Set<String> builtOn = new HashSet<>();
    for (Call call : increments) {
      byValue.put(call.value(), call);
      check(tokens.add(call.token()), "a token was repeated", call);
      check(!call.acknowledged() || builtOn.add(call.before()), "two holders both committed", call);
    }
    Set<Call> effective = new HashSet<>();
    for (Call call = byValue.get(last); call != null; call = byValue.get(call.before())) {
      effective.add(call);
      Call earlier = byValue.get(call.before());
      check(earlier == null || earlier.token() < call.token(), "a token fell", call);
      check(!call.outcome().equals("refused"), "a refused commit took effect", call);
    }
    for (Call call : increments) {
      check(!call.acknowledged() || effective.contains(call), "a commit was lost", call);
    }
  }

  /** A read must find the last acknowledged write, or a later one whose outcome is unknown. */
  private void checkRegister(List<Call> calls, boolean evictable) {
    Set<String> possible = new HashSet<>(Set.of(ABSENT));
    boolean removed = true;
    for (Call call : calls) {
      if (call.kind().equals("read")) {
        check(
            possible.contains(call.value()) || (evictable && call.value().equals(ABSENT)),
            removed ? "a removed value was back" : "a put was lost",
            call);
        continue;
      } else if (call.acknowledged()) {
        possible.clear();
        removed = call.value().equals(ABSENT);
      }
      possible.add(call.value());
    }
  }

  private void check(boolean holds, String violation, Call call) {
    if (!holds) {
      violations.computeIfAbsent(violation, kind -> new ArrayList<>()).add(call);
    }
  }
}
