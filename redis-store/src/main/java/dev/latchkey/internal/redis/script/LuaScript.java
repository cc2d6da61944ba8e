package dev.latchkey.internal.redis.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.redis.client.Resp;
import dev.latchkey.internal.redis.codec.Codecs;
import dev.latchkey.store.Expiry;
import dev.latchkey.store.Hold;
import dev.latchkey.store.Intent;
import dev.latchkey.store.Write;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Lua script: the libraries that it needs and then its own file, with the constants of the Java
 * side written in. {@code lib/partition.lua} describes the arguments that all scripts take.
 */
final class LuaScript {
  private static final Pattern CONSTANT = Pattern.compile("(?m)--.*$|'[^']*'|\\b[A-Z][A-Z_]+\\b");
  private static final Map<String, Object> CONSTANTS = constants();
  private static final byte[] EVALSHA = Resp.bytes("EVALSHA");
  private static final byte[] TWO_KEYS = Resp.bytes("2");

  private static final List<String> ALL =
      List.of(
          "partition",
          "converted",
          "near-state",
          "header",
          "notices",
          "near",
          "versions",
          "changes",
          "index",
          "key-classes",
          "stamps",
          "tags",
          "entries",
          "waiters",
          "claims",
          "eviction",
          "writes",
          "walks",
          "tag-walks");
  private static final List<String> STATE = upTo("changes");
  private static final List<String> SESSIONS =
      Stream.concat(STATE.stream(), Stream.of("sessions")).toList();
  private static final List<String> CLASSES = upTo("key-classes");
  private static final List<String> KEYS = upTo("claims");
  private static final List<String> WRITES = upTo("writes");

  /** What a script may do, which decides when it may run. */
  private enum Effect {
    /** Adds data, so a full server refuses it. */
    GROWS,
    /** Must not run twice. */
    ONCE,
    /** Can be sent again after a lost reply. */
    REPEATABLE,
    /** Is repeatable, and gives its answer even if it cannot write. */
    READS,
    /** Is the form of such a script that does not write. */
    NONE
  }

  static final LuaScript READ = new LuaScript("read", KEYS, Effect.READS);
  static final LuaScript PUT = new LuaScript("write", WRITES, Effect.GROWS);
  static final LuaScript PUT_ALL =
      new LuaScript("put-all", withFirstHalf("overwrite", WRITES), Effect.GROWS);
  static final LuaScript DELETE = new LuaScript("write", WRITES, Effect.ONCE);
  static final LuaScript TOUCH = new LuaScript("touch", KEYS, Effect.ONCE);
  static final LuaScript LOCK = new LuaScript("lock", KEYS, Effect.ONCE);
  static final LuaScript RENEW = new LuaScript("renew", KEYS, Effect.REPEATABLE);
  static final LuaScript UNLOCK = new LuaScript("unlock", KEYS, Effect.ONCE);
  static final LuaScript WITHDRAW = new LuaScript("withdraw", KEYS, Effect.REPEATABLE);
  static final LuaScript LIST_LOCKS = new LuaScript("locks", KEYS, Effect.READS);
  static final LuaScript HOLD = new LuaScript("hold", KEYS, Effect.ONCE);
  static final LuaScript COMMIT_PUT = new LuaScript("commit", WRITES, Effect.GROWS);
  static final LuaScript COMMIT_DELETE = new LuaScript("commit", WRITES, Effect.ONCE);
  static final LuaScript KEEP_HOLD = new LuaScript("keep-hold", KEYS, Effect.REPEATABLE);
  static final LuaScript REFRESH = new LuaScript("refresh", KEYS, Effect.REPEATABLE);
  static final LuaScript SWEEP = new LuaScript("sweep", ALL, Effect.REPEATABLE);
  static final LuaScript SCAN = new LuaScript("scan", ALL, Effect.READS);
  static final LuaScript CLEAR = new LuaScript("clear", ALL, Effect.ONCE);
  static final LuaScript REMOVE_ALL = new LuaScript("remove-all", ALL, Effect.ONCE);
  static final LuaScript INVALIDATE = new LuaScript("invalidate", ALL, Effect.REPEATABLE);
  static final LuaScript INVALIDATE_ALL = new LuaScript("invalidate-all", ALL, Effect.REPEATABLE);
  static final LuaScript SHED = new LuaScript("shed", ALL, Effect.REPEATABLE);
  static final LuaScript DESTROY = new LuaScript("destroy", STATE, Effect.REPEATABLE);
  static final LuaScript INDEX = new LuaScript("index", ALL, Effect.REPEATABLE);
  static final LuaScript COUNT = new LuaScript("count", STATE, Effect.READS);
  static final LuaScript RECORD = new LuaScript("record", STATE, Effect.REPEATABLE);
  static final LuaScript CHANGES = new LuaScript("changes", STATE, Effect.READS);
  static final LuaScript ATTACH = new LuaScript("attach", unconverted(), Effect.REPEATABLE);
  static final LuaScript NEAR_READ =
      new LuaScript("near-read", withFirstHalf("near-fill", KEYS), Effect.READS);
  static final LuaScript NEAR_EXTEND = new LuaScript("near-extend", KEYS, Effect.REPEATABLE);
  static final LuaScript NEAR_SESSION = new LuaScript("near-session", SESSIONS, Effect.REPEATABLE);
  static final LuaScript NEAR_SETTLE = new LuaScript("near-settle", SESSIONS, Effect.REPEATABLE);
  static final LuaScript NEAR_LEAVE = new LuaScript("near-leave", SESSIONS, Effect.REPEATABLE);
  static final LuaScript EVICT_UNREADABLE =
      new LuaScript("evict-unreadable", KEYS, Effect.REPEATABLE);
  static final LuaScript ANNOUNCE_CLASS =
      new LuaScript("announce-class", CLASSES, Effect.REPEATABLE);
  static final LuaScript CONFIRM_CLASS = new LuaScript("confirm-class", CLASSES, Effect.REPEATABLE);
  static final LuaScript DROP_CLASS = new LuaScript("drop-class", ALL, Effect.REPEATABLE);
  static final LuaScript FORGET_CLASS = new LuaScript("forget-class", CLASSES, Effect.REPEATABLE);

  static final LuaScript READ_TAGS = new LuaScript("read-tags", KEYS, Effect.READS);
  static final LuaScript FIND_TAGGED = new LuaScript("find-tagged", ALL, Effect.READS);
  static final LuaScript REMOVE_TAG = new LuaScript("remove-tag", ALL, Effect.ONCE);
  static final LuaScript INVALIDATE_TAG = new LuaScript("remove-tag", ALL, Effect.REPEATABLE);
  static final LuaScript MEND_TAGS = new LuaScript("mend-tags", STATE, Effect.REPEATABLE);
  static final LuaScript ALLOW_TAGS = new LuaScript("allow-tags", upTo("tags"), Effect.REPEATABLE);
  static final LuaScript TAGGED_CACHES = new LuaScript("tagged-caches", STATE, Effect.REPEATABLE);

  final String source;
  final boolean repeatable;

  /** Whether it is a read to its caller, whatever it tidies up. */
  final boolean reads;

  /** Takes this script's place on a server that refuses writes, if it can be done without them. */
  final @Nullable LuaScript withoutWrites;

  private final byte[] digest;

  /** The {@code #!lua} line makes a full server or a replica refuse a script before it writes. */
  private LuaScript(String name, List<String> libraries, Effect effect) {
    var text =
        new StringBuilder(
            switch (effect) {
              case GROWS -> "#!lua\n";
              case NONE -> "#!lua flags=no-writes\n";
              default -> "#!lua flags=allow-oom\n";
            });
    int linked = libraries.indexOf("notices");
    text.append(loadAll(libraries.subList(0, linked)));
    text.append(LuaLinker.link(loadAll(libraries.subList(linked, libraries.size())), load(name)));
    source = text.toString();
    repeatable = effect != Effect.GROWS && effect != Effect.ONCE;
    reads = effect == Effect.READS || effect == Effect.NONE;
    withoutWrites =
        effect == Effect.READS
            ? new LuaScript(name, leavingOutWrites(libraries), Effect.NONE)
            : null;
    try {
      byte[] sha1 = MessageDigest.getInstance("SHA-1").digest(Resp.bytes(source));
      digest = Resp.bytes(HexFormat.of().formatHex(sha1));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JVM has SHA-1.", e);
    }
  }

  /** Returns the script that does the same as this put, and that a full server does not refuse. */
  LuaScript onFullServer() {
    return equals(COMMIT_PUT) ? COMMIT_DELETE : DELETE;
  }

  /** Returns a script's numbers as one argument. */
  static byte[] pack(long... numbers) {
    return packWithTail(Keyspace.NO_KEY, numbers);
  }

  /** Returns a script's numbers, and then some bytes, as one argument. */
  static byte[] packWithTail(byte[] tail, long... numbers) {
    ByteBuffer packed = ByteBuffer.allocate(numbers.length * Double.BYTES + tail.length);
    for (long number : numbers) {
      packed.putDouble((double) number);
    }
    return packed.put(tail).array();
  }

  byte[][] command(
      PartitionKeys partition,
      byte[] retention,
      byte[] packed,
      byte[] key,
      byte @Nullable [] value) {
    byte[] prefix = partition.prefix;
    byte[] state = partition.state;
    return value == null
        ? new byte[][] {EVALSHA, digest, TWO_KEYS, prefix, state, retention, packed, key}
        : new byte[][] {EVALSHA, digest, TWO_KEYS, prefix, state, retention, packed, key, value};
  }

  /** Returns another script's command, changed to run this one. */
  byte[][] inPlaceOf(byte[][] command) {
    byte[][] changed = command.clone();
    changed[1] = digest;
    return changed;
  }

  private static List<String> leavingOutWrites(List<String> libraries) {
    List<String> all = new ArrayList<>(libraries);
    all.add(all.indexOf("partition") + 1, "no-writes");
    return all;
  }

  /** Returns a library, after those that it may use. */
  private static List<String> upTo(String library) {
    return ALL.subList(0, ALL.indexOf(library) + 1);
  }

  /** Returns the libraries, with the first half of a script as early as that can run. */
  private static List<String> withFirstHalf(String half, List<String> libraries) {
    List<String> all = new ArrayList<>(libraries);
    all.add(all.indexOf("header") + 1, half);
    return all;
  }

  /** Returns the libraries without the one that turns away a partition in the first format. */
  private static List<String> unconverted() {
    return ALL.stream().filter(library -> !library.equals("converted")).toList();
  }

  private static String loadAll(List<String> libraries) {
    return libraries.stream().map(library -> load("lib/" + library)).collect(Collectors.joining());
  }

  private static String load(String name) {
    try (InputStream in = LuaScript.class.getResourceAsStream(name + ".lua")) {
      String text = new String(requireNonNull(in, name).readAllBytes(), UTF_8);
      return CONSTANT
          .matcher(text)
          .replaceAll(
              word ->
                  Matcher.quoteReplacement(
                      CONSTANTS.getOrDefault(word.group(), word.group()).toString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns every answer of {@link Intent#meet} as a Lua string, which costs a script nothing. */
  @SuppressWarnings("EnumOrdinal")
  private static String verdicts() {
    StringBuilder table = new StringBuilder("'");
    for (Intent intent : Intent.values()) {
      for (Hold.Kind kind : Hold.Kind.values()) {
        table.append('\\').append(intent.meet(kind, /* own= */ false).ordinal());
        table.append('\\').append(intent.meet(kind, /* own= */ true).ordinal());
      }
    }
    return table.append("'").toString();
  }

  /** Numbers that a script only passes on to a command are strings: Lua is slow to print one. */
  @SuppressWarnings("EnumOrdinal") // Both sides of a call get them from here, and none is stored.
  private static Map<String, Object> constants() {
    Map<String, Object> constants = new HashMap<>();
    Stream.<Enum<?>[]>of(
            KeyReply.Status.values(),
            ScriptRunner.Note.values(),
            Write.Condition.values(),
            Hold.Kind.values(),
            Intent.Verdict.values())
        .flatMap(Stream::of)
        .forEach(constant -> constants.put(constant.name(), constant.ordinal()));
    Stream.of(Intent.values()).forEach(each -> constants.put("INTENT_" + each, each.ordinal()));
    Stream.of(AttachScripts.Opener.values())
        .forEach(each -> constants.put("OPENER_" + each, each.ordinal()));
    Stream.of(CacheScripts.Report.values())
        .forEach(each -> constants.put("REPORT_" + each, each.ordinal()));
    Stream.of(TagWalks.Remover.values())
        .forEach(each -> constants.put("REMOVER_" + each, each.ordinal()));
    Stream.of(TaggedCaches.Step.values())
        .forEach(each -> constants.put("LISTING_" + each, each.ordinal()));
    constants.put("VERDICTS", verdicts());
    constants.put("HOLD_KINDS", Hold.Kind.values().length);
    RecordedChange.KINDS.forEach((code, type) -> constants.put(type.name(), (int) code));
    constants.put("CLEARED", (int) RecordedChange.CLEARED);
    constants.put("FORMAT", "'" + StoredFormat.VERSION + "'");
    constants.put("MAGIC", "'L\\" + StoredFormat.VERSION + "'");
    constants.put("FIRST_FORMAT", "'" + StoredFormat.FIRST_VERSION + "'");
    constants.put("FIRST_MAGIC", "'L\\" + StoredFormat.FIRST_VERSION + "'");
    constants.put(
        "CONVERTING", "'" + StoredFormat.FIRST_VERSION + ">" + StoredFormat.VERSION + "'");
    NearState.addConstants(constants);
    constants.put("FLAG_NEAR", StoredFormat.FLAG_NEAR);
    constants.put("FLAG_KEPT", StoredFormat.FLAG_KEPT);
    constants.put("FLAG_CEILING", StoredFormat.FLAG_CEILING);
    constants.put("FLAG_FIXED", StoredFormat.FLAG_FIXED);
    constants.put("FLAG_LOADED", StoredFormat.FLAG_LOADED);
    constants.put("FLAG_TAGGED", StoredFormat.FLAG_TAGGED);
    constants.put("KNOWN_FLAGS", StoredFormat.KNOWN_FLAGS);
    constants.put("STAMP_LIFETIME", StoredFormat.STAMP_LIFETIME_MICROS);
    constants.put("MOST_STAMPS", StoredFormat.MOST_STAMPS);
    constants.put("MOST_TAG_STAMPS", StoredFormat.MOST_TAG_STAMPS);
    constants.put("FINGERPRINT_LEASE", StoredFormat.FINGERPRINT_LEASE_MICROS);
    Stream.of(Notices.Kind.values())
        .forEach(kind -> constants.put("NOTICE_" + kind, "' " + kind.code + " '"));
    constants.put("WAITER_LEASE", StoredFormat.WAITER_LEASE_MICROS);
    constants.put("SWEEP_SLACK", StoredFormat.SWEEP_SLACK_MICROS);
    constants.put("SWEEP_LAG", StoredFormat.SWEEP_LAG_MICROS);
    constants.put("NEVER", StoredFormat.NEVER);
    constants.put("KEEP", Expiry.KEEP);
    constants.put("BATCH", StoredFormat.BATCH);
    constants.put("BATCH_BYTES", StoredFormat.BATCH_BYTES);
    constants.put("PLACES", StoredFormat.PLACES);
    constants.put("BUCKET_KEYS", StoredFormat.BUCKET_KEYS);
    constants.put("BACKSTOP_DELAY", StoredFormat.BACKSTOP_DELAY_MILLIS);
    constants.put("UNREAD_LIFETIME", StoredFormat.UNREAD_LIFETIME_MICROS);
    constants.put("SHORT_HEADER", StoredFormat.SHORT_HEADER);
    constants.put("LONG_HEADER", StoredFormat.LONG_HEADER);
    constants.put("LONG_HEADER_END", "'" + (StoredFormat.LONG_HEADER - 1) + "'");
    constants.put("SHORT_VALUE_AT", "'" + StoredFormat.SHORT_HEADER + "'");
    constants.put("LONG_VALUE_AT", "'" + StoredFormat.LONG_HEADER + "'");
    constants.put("VALUE_LIMIT", "'" + (StoredFormat.LONG_HEADER + Codecs.LARGEST_VALUE) + "'");
    constants.put("LARGEST_KEY", Codecs.LARGEST_KEY);
    constants.put("LARGEST_VALUE", Codecs.LARGEST_VALUE);
    constants.put("LARGEST_EVENT", RecordedChange.LARGEST);
    return constants;
  }
}
