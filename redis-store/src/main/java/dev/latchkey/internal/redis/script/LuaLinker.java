package dev.latchkey.internal.redis.script;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Joins the functions of a script's libraries into one.
 *
 * <p>Redis keeps a script's code, but runs all of it on each call, and so creates a closure for
 * every function, used or not. Each closure then searches a list for every variable that it shares.
 * For our libraries that took longer than a put itself. So their functions become the branches of a
 * single one, and {@code open(key)} becomes {@code library(7, key)}.
 *
 * <p>In return, a library's function can only be called, and not be passed as a value. The
 * declarations of libraries run before any of their {@code if} statements.
 */
final class LuaLinker {
  private static final Pattern FUNCTION =
      Pattern.compile("(?ms)^local function (\\w+)\\(([^)]*)\\)\n(.*?)^end\n");
  private static final Pattern STATEMENT = Pattern.compile("(?ms)^if .*?^end\n");
  private static final Pattern CALL = Pattern.compile("--.*|'[^']*'|(?<![\\w.:])(\\w+)\\((\\))?");
  private static final String ARGUMENTS = "_1, _2, _3, _4, _5, _6, _7, _8";

  private LuaLinker() {}

  /** Returns Lua that does the same as the libraries followed by the script. */
  static String link(String libraries, String script) {
    List<MatchResult> functions = FUNCTION.matcher(libraries).results().toList();
    Map<String, Integer> numbers = new HashMap<>();
    functions.forEach(function -> numbers.put(function.group(1), numbers.size()));
    String rest = FUNCTION.matcher(libraries).replaceAll("");

    List<String> parts = new ArrayList<>();
    parts.add(STATEMENT.matcher(rest).replaceAll(""));
    parts.add("local function library(_0, " + ARGUMENTS + ")\n");
    parts.add(branches(functions, 0, functions.size()) + "end\n");
    STATEMENT.matcher(rest).results().forEach(statement -> parts.add(statement.group()));
    parts.add(script);
    return CALL.matcher(String.join("", parts))
        .replaceAll(
            call -> {
              Integer number = numbers.get(call.group(1));
              return number == null
                  ? Matcher.quoteReplacement(call.group())
                  : "library(" + number + (call.group(2) == null ? ", " : ")");
            });
  }

  /** Returns a binary search for the function whose number is {@code _0}. */
  private static String branches(List<MatchResult> functions, int from, int to) {
    if (to - from > 1) {
      int middle = (from + to) / 2;
      return "if _0 < %s then\n%selse\n%send\n"
          .formatted(middle, branches(functions, from, middle), branches(functions, middle, to));
    }
    String parameters = functions.get(from).group(2);
    int count = parameters.split(",", -1).length;
    String arguments = String.join(",", List.of(ARGUMENTS.split(",", -1)).subList(0, count));
    return (parameters.isEmpty() ? "" : "local " + parameters + " = " + arguments + "\n")
        + functions.get(from).group(3);
  }
}
