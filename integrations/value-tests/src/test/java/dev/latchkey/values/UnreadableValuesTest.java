package dev.latchkey.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.FieldMask;
import com.google.protobuf.ListValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.codec.Codecs;
import dev.latchkey.internal.redis.codec.UndecodableException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import javax.cache.CacheException;
import kotlin.collections.ArrayDeque;
import org.junit.jupiter.api.Test;

/** What could not be read, or only at too high a cost, is refused by the writer and the reader. */
class UnreadableValuesTest {
  private static final Codecs<Object, Object> CODECS =
      Codecs.of(
          "things",
          new LatchkeyConfiguration<>(),
          Map.of("allowed-packages", "dev.latchkey.values"),
          UnreadableValuesTest.class.getClassLoader());

  record Holder(Object held) {}

  @Test
  void aCycleOfObjectsThatAllNeedTheirContentsIsRefused() {
    for (UnaryOperator<Object> link :
        List.<UnaryOperator<Object>>of(same -> same, List::of, Holder::new)) {
      var deque = new ArrayDeque<Object>();
      deque.add(link.apply(deque));

      for (Object root : List.of(deque, deque.first())) {
        assertThatThrownBy(() -> CODECS.encodeValue(root))
            .isInstanceOf(CacheException.class)
            .hasMessageContaining("contains itself");
      }
    }
  }

  @Test
  void aDequeMayBeSharedAndInACycleWithAList() {
    var deque = new ArrayDeque<Object>();
    deque.add(new ArrayList<>(List.of(deque)));

    List<?> copy = (List<?>) roundTrip(List.of(deque, deque));

    Object inner = ((List<?>) ((List<?>) copy.get(0)).get(0)).get(0);
    assertThat(inner == copy.get(0) && inner == copy.get(1)).isTrue();
  }

  @Test
  void nestedMessagesCountAsObjects() {
    int tooMany = (int) (Runtime.getRuntime().maxMemory() / 4 / 256) + 1;
    assumeTrue(2L * tooMany < Codecs.LARGEST_VALUE - 100, "no value is too much for this heap");
    var list =
        ListValue.newBuilder()
            .addAllValues(Collections.nCopies(tooMany, Value.getDefaultInstance()))
            .build();
    // Empty strings have the same bytes as empty messages.
    byte[] texts =
        CODECS.encodeValue(
            FieldMask.newBuilder().addAllPaths(Collections.nCopies(tooMany, "")).build());
    byte[] renamed =
        new String(texts, ISO_8859_1).replace("FieldMask", "ListValue").getBytes(ISO_8859_1);

    assertThatThrownBy(() -> CODECS.encodeValue(list)).hasMessageContaining("so many objects");
    assertThatThrownBy(() -> CODECS.decodeValue(renamed))
        .isInstanceOf(UndecodableException.class)
        .hasMessageContaining("so many objects");
  }

  @Test
  void aLargeMessageOfFewObjectsIsStored() {
    var struct =
        Struct.newBuilder().putFields("n", Value.newBuilder().setNumberValue(1).build()).build();
    List<Object> messages =
        List.of(BytesValue.of(ByteString.copyFromUtf8("x".repeat(15 << 20))), struct);

    assertThat(messages.equals(roundTrip(messages))).isTrue();
  }

  @Test
  void aLongKeyIsChargedEachTimeThatItIsHashed() {
    var number = BigInteger.ONE.shiftLeft(1 << 17);
    for (Object key : List.of(ByteBuffer.allocate(1 << 12), List.of(number))) {
      assertThat(roundTrip(setsOf(key, 10)).equals(setsOf(key, 10))).isTrue();
      assertThatThrownBy(() -> CODECS.encodeValue(setsOf(key, 2000)))
          .hasMessageContaining("would take too long");
    }
  }

  @Test
  void theReaderChargesForALongKeyToo() {
    HexFormat hex = HexFormat.of();
    var key = ByteBuffer.allocate(1 << 12);
    List<Object> lists = new ArrayList<>(List.of(key));
    for (int i = 0; i < 2000; i++) {
      lists.add(new ArrayList<>(List.of(key)));
    }
    String listOfOne = hex.formatHex(CODECS.encodeValue(new ArrayList<>(List.of(1))), 0, 2);
    String setOfOne = hex.formatHex(CODECS.encodeValue(new HashSet<>(List.of(1))), 0, 2);
    byte[] sets =
        hex.parseHex(
            hex.formatHex(CODECS.encodeValue(lists))
                .replace(listOfOne + "7001", setOfOne + "7001"));

    assertThatThrownBy(() -> CODECS.decodeValue(sets)).hasMessageContaining("would take too long");
  }

  @Test
  @SuppressWarnings("JdkObsolete")
  void aSerializedObjectMayHaveALongArray() {
    var bits = new BitSet();
    bits.set(1 << 18);
    var text = new StringBuffer("x".repeat(50_000));

    assertThat(roundTrip(bits)).isEqualTo(bits);
    assertThat(roundTrip(text)).hasToString(text.toString());
  }

  private static List<Set<Object>> setsOf(Object key, int count) {
    List<Set<Object>> sets = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      sets.add(new HashSet<>(List.of(key)));
    }
    return sets;
  }

  private static Object roundTrip(Object value) {
    return CODECS.decodeValue(CODECS.encodeValue(value));
  }
}
