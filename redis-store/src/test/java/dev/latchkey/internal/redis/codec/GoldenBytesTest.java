package dev.latchkey.internal.redis.codec;

import static dev.latchkey.internal.redis.codec.Fixtures.ALLOWING;
import static dev.latchkey.internal.redis.codec.Fixtures.hex;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.latchkey.redis.codec.Samples;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.hibernate.sql.results.jdbc.internal.CachedJdbcValuesMetadata;
import org.junit.jupiter.api.Test;

/**
 * Every later release has to read these bytes. A failure here is a break of the stored format: add
 * lines for new samples, and never change one.
 */
class GoldenBytesTest {
  @Test
  void keysHaveTheirPinnedBytes() throws Exception {
    List<Object> keys = Samples.keys();
    List<String> pinned = pinned("keys.hex");

    assertThat(keys.stream().map(key -> hex(ALLOWING.encodeKey(key))))
        .containsExactlyElementsOf(pinned);
    for (int i = 0; i < keys.size(); i++) {
      Object decoded = ALLOWING.decodeKey(HexFormat.of().parseHex(pinned.get(i)));
      assertThat(decoded).isEqualTo(keys.get(i)).hasSameHashCodeAs(keys.get(i));
    }
  }

  @Test
  void valuesHaveTheirPinnedBytes() throws Exception {
    List<Object> values = Samples.values();
    List<String> pinned = pinned("values.hex");

    assertThat(values.stream().map(value -> hex(ALLOWING.encodeValue(value))))
        .containsExactlyElementsOf(pinned);
    for (int i = 0; i < values.size(); i++) {
      Object decoded = ALLOWING.decodeValue(HexFormat.of().parseHex(pinned.get(i)));
      assertThat(decoded).hasSameClassAs(values.get(i));
      assertThat(hex(ALLOWING.encodeValue(decoded))).isEqualTo(pinned.get(i));
    }
  }

  @Test
  void stringsNumbersAndBytesAreStoredPlainly() {
    assertThat(new String(ALLOWING.encodeKey("user:1"), UTF_8)).isEqualTo("Suser:1");
    assertThat(ALLOWING.encodeValue(new byte[] {9})).containsExactly('B', 9);
    assertThat(ALLOWING.encodeValue(-1L)).containsExactly(7, 1);
  }

  /** The lines are for Hibernate's standard types, of which only one deserializes its values. */
  @Test
  void theFirstReleasesColumnTypesDecodeIfTheyAreOnlyData() throws Exception {
    List<String> refusals = new ArrayList<>();
    for (String line : pinned("first-release-columns.hex")) {
      try {
        assertThat(Fixtures.DEFAULTS.decodeValue(HexFormat.of().parseHex(line)))
            .isInstanceOf(CachedJdbcValuesMetadata.class);
      } catch (UndecodableException e) {
        refusals.add(e.getMessage());
      }
    }
    assertThat(refusals).singleElement().asString().contains("SerializableJavaType is not among");
  }

  private static List<String> pinned(String file) throws IOException {
    try (InputStream in = GoldenBytesTest.class.getResourceAsStream(file)) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .map(line -> line.substring(0, line.indexOf(' ')))
          .toList();
    }
  }
}
