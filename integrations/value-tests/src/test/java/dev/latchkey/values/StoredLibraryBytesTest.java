package dev.latchkey.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableTable;
import com.google.protobuf.ByteString;
import com.google.protobuf.Timestamp;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.codec.Codecs;
import dev.latchkey.internal.redis.codec.UndecodableException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.PatternSyntaxException;
import kotlin.text.Regex;
import kotlin.text.RegexOption;
import org.junit.jupiter.api.Test;
import org.springframework.util.LinkedCaseInsensitiveMap;
import tech.jhipster.config.cache.PrefixedSimpleKey;

/** The bytes of libraries' types. Add lines to the pinned files, and never change one. */
class StoredLibraryBytesTest {
  private static final Codecs<Object, Object> DEFAULTS = codecs("");

  /** Those whose bytes hold no fingerprint, which would follow the library's version. */
  static List<Object> pinnedSamples() {
    var row = new LinkedCaseInsensitiveMap<Object>(Locale.ROOT);
    row.put("ID", 1);
    return List.of(
        ImmutableList.of(1, "a"),
        ImmutableSet.of(1, 2),
        ImmutableMap.of("a", 1),
        ImmutableSortedMap.of("a", 1),
        ImmutableListMultimap.of("a", 1, "a", 2),
        ImmutableMultiset.of("a", "a"),
        ImmutableTable.of("r", "c", 1),
        Timestamp.newBuilder().setSeconds(4).build(),
        ByteString.copyFromUtf8("a"),
        row,
        new PrefixedSimpleKey("build", "find", 1));
  }

  /** What the first release stored through serialization hooks, where the user allowed them. */
  static List<Object> firstReleaseSamples() {
    return List.of(
        ImmutableList.of(1, "a"),
        ImmutableMap.of("a", 1, "b", 2),
        HashMultimap.create(ImmutableListMultimap.of("a", 1)),
        Timestamp.newBuilder().setSeconds(4).build(),
        com.fasterxml.jackson.databind.node.JsonNodeFactory.instance.objectNode().put("a", 1));
  }

  @Test
  void keysAndValuesHaveTheirPinnedBytes() throws IOException {
    HexFormat hex = HexFormat.of();

    assertThat(pinnedSamples().stream().map(sample -> hex.formatHex(DEFAULTS.encodeKey(sample))))
        .containsExactlyElementsOf(pinned("library-keys.hex"));
    assertThat(
            pinned("library-values.hex").stream()
                .map(line -> DEFAULTS.decodeValue(hex.parseHex(line))))
        .containsExactlyElementsOf(pinnedSamples());
  }

  @Test
  void whatTheFirstReleaseStoredStillDecodes() throws IOException {
    Codecs<Object, Object> allowing = codecs("com.google, com.fasterxml");

    assertThat(
            pinned("first-release-values.hex").stream()
                .map(line -> allowing.decodeValue(HexFormat.of().parseHex(line))))
        .containsExactlyElementsOf(firstReleaseSamples());
  }

  @Test
  void aLibrarysSerializedFormsStillNeedAllowing() throws IOException {
    for (String line : pinned("first-release-values.hex")) {
      assertThatThrownBy(() -> DEFAULTS.decodeValue(HexFormat.of().parseHex(line)))
          .isInstanceOf(UndecodableException.class)
          .hasMessageContaining("allowed-packages");
    }
  }

  @Test
  void damagedBytesDecodeOrAreUndecodable() throws Exception {
    var random = new Random(1);
    for (Object sample : LibraryTypesTest.keys()) {
      byte[] key = DEFAULTS.encodeKey(sample);
      byte[] value = DEFAULTS.encodeValue(sample);
      for (int i = 0; i < 200; i++) {
        assertHarmless(() -> DEFAULTS.decodeKey(damaged(key, random)));
        assertHarmless(() -> DEFAULTS.decodeValue(damaged(value, random)));
      }
    }
  }

  @Test
  void aRegexIsNotCompiledUntilItIsUsed() {
    byte[] bytes = DEFAULTS.encodeValue(new Regex("[abc]", RegexOption.IGNORE_CASE));
    byte[] broken = new String(bytes, ISO_8859_1).replace("[abc]", "[abc[").getBytes(ISO_8859_1);
    Regex decoded = (Regex) DEFAULTS.decodeValue(broken);

    assertThat(((Regex) DEFAULTS.decodeValue(bytes)).matches("B")).isTrue();
    assertThatThrownBy(() -> decoded.matches("a")).isInstanceOf(PatternSyntaxException.class);
  }

  @Test
  void oneArrayCannotBeCopiedIntoManyMessages() {
    HexFormat hex = HexFormat.of();
    String honest =
        hex.formatHex(
            DEFAULTS.encodeValue(
                List.of(ByteString.copyFromUtf8("a"), ByteString.copyFromUtf8("b"))));
    byte[] forged = hex.parseHex(honest.replace("71300162", "7002"));

    assertThatThrownBy(() -> DEFAULTS.decodeValue(forged)).hasMessageContaining("corrupt");
  }

  @Test
  void treesAndDequesAreStoredWithoutTheirFields() throws Exception {
    String json = "{\"a\":[1,2.5,null,true,\"x\"]}";
    for (Object value :
        List.of(
            new com.fasterxml.jackson.databind.ObjectMapper().readTree(json),
            new tools.jackson.databind.ObjectMapper().readTree(json),
            new kotlin.collections.ArrayDeque<>(List.of(1)))) {
      byte[] bytes = DEFAULTS.encodeValue(value);

      assertThat(bytes).hasSizeLessThan(64);
      assertThat(DEFAULTS.decodeValue(bytes)).isEqualTo(value).hasSameClassAs(value);
    }
  }

  private static void assertHarmless(Runnable decoding) {
    Throwable thrown = catchThrowable(decoding::run);
    assertThat(thrown == null || thrown instanceof UndecodableException).as("%s", thrown).isTrue();
  }

  private static byte[] damaged(byte[] bytes, Random random) {
    byte[] copy = bytes.clone();
    copy[random.nextInt(copy.length)] = (byte) random.nextInt();
    return copy;
  }

  private static Codecs<Object, Object> codecs(String allowed) {
    return Codecs.of(
        "things",
        new LatchkeyConfiguration<>(),
        Map.of("allowed-packages", allowed),
        StoredLibraryBytesTest.class.getClassLoader());
  }

  private static List<String> pinned(String file) throws IOException {
    try (InputStream in = StoredLibraryBytesTest.class.getResourceAsStream(file)) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .map(line -> line.split(" ", -1)[0])
          .toList();
    }
  }
}
