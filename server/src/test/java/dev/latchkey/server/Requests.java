package dev.latchkey.server;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Random requests on a few keys, to which memcached 1.6 gives a reply that we give too. They have
 * {@code |} for CRLF, and {@code $CAS} where the key's last known cas value belongs.
 */
public final class Requests {
  private static final String[] KEYS = {"a", "b", "c", "\u0010\u00ff", "k".repeat(250)};
  private static final String[] ODD_LINES =
      (",bogus,GET a,get,gat,gat x a,delete,delete a x,incr a,touch a,mg,md,ma,mg a v v,mg a !,"
              + "mg a Tx,mg !!!! b,mg YWJzZW50 b k,verbosity,verbosity 0,stats x,flush_all,flush_all x,"
              + "me,me absent,stats cachedump 60 0,stats cachedump 1,stats cachedump 64 0,stats sizes,"
              + "lru_crawler,lru_crawler metadump,flush_all 0 noreply,get "
              + "k".repeat(251))
          .split(",", -1);

  private final Random random;
  private String key = "";

  public Requests(long seed) {
    random = new Random(seed);
  }

  /** Returns the key that the latest request was mainly about. */
  String key() {
    return key;
  }

  public String next() {
    key = oneOf(KEYS);
    String data = data();
    String block = " " + flags() + " " + exptime() + " " + data.length();
    return switch (random.nextInt(20)) {
      case 0, 1, 2 -> "set " + key + block + noreply() + "|" + data;
      case 3, 4 ->
          oneOf("add ", "replace ", "append ", "prepend ") + key + block + noreply() + "|" + data;
      case 5 -> "cas " + key + block + " " + cas() + noreply() + "|" + data;
      case 6 -> "get " + key + " " + oneOf(KEYS) + "  absent";
      case 7, 8 -> "gets " + key;
      case 9 -> oneOf("gat ", "gats ") + exptime() + " " + key;
      case 10 -> "delete " + key + oneOf("", " 0") + noreply();
      case 11 -> oneOf("incr ", "decr ") + key + " " + oneOf(number(), "x", "-1") + noreply();
      case 12 -> "touch " + key + " " + oneOf(exptime(), "x") + noreply();
      case 13, 14 ->
          "mg "
              + key
              + some(
                  "c", "f", "k", "Oid", "q", "s", "t", "v", "u", oneOf("N1000", "T2000", "R1500"));
      case 15, 16 ->
          "ms "
              + key
              + " "
              + data.length()
              + some(
                  "c",
                  "k",
                  "Oid",
                  "q",
                  "F" + flags(),
                  "T" + exptime(),
                  "C" + cas(),
                  "I",
                  "M" + oneOf("S", "E", "A", "P", "R", "X"))
              + "|"
              + data;
      case 17 -> "md " + key + some("k", "Oid", "q", "I", "T1000", "C" + cas());
      case 18 ->
          "ma "
              + key
              + some(
                  "N1000",
                  "J" + number(),
                  "D" + number(),
                  "C" + cas(),
                  "M" + oneOf("I", "+", "D", "-"),
                  "k",
                  "Oid",
                  "t",
                  "v");
      default -> oneOf(ODD_LINES);
    };
  }

  private String data() {
    return random.nextInt(40) == 0
        ? "x".repeat(20_000 + random.nextInt(20_000))
        : oneOf("", "text", "\0\u00fe", "two\r\nlines", " 12 ", number(), number());
  }

  private String number() {
    return oneOf("0", "1", "9", "100", "9223372036854775808", "18446744073709551615");
  }

  private String flags() {
    return oneOf("0", "1", "4294967295");
  }

  private String exptime() {
    return oneOf("0", "0", "0", "1000", "1000", "2000", "-1", "2592001");
  }

  private String cas() {
    return oneOf("$CAS", "$CAS", "$CAS", "1", "18446744073709551615");
  }

  private String noreply() {
    return oneOf("", "", "", " noreply");
  }

  private String some(String... flags) {
    List<String> chosen = new ArrayList<>(List.of(flags));
    chosen.removeIf(flag -> random.nextInt(3) > 0);
    Collections.shuffle(chosen, random);
    return chosen.isEmpty() ? "" : " " + String.join(" ", chosen);
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
