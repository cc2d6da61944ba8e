package dev.latchkey.internal.redis.codec;

import static dev.latchkey.internal.redis.codec.Fixtures.ALLOWING;
import static dev.latchkey.internal.redis.codec.Fixtures.DEFAULTS;
import static dev.latchkey.internal.redis.codec.Fixtures.LOADER;
import static dev.latchkey.internal.redis.codec.Fixtures.roundTrip;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Codec;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.redis.codec.KeyEncodingTest.Caseless;
import dev.latchkey.redis.codec.Samples;
import dev.latchkey.redis.codec.Samples.Colour;
import dev.latchkey.redis.codec.Samples.Link;
import dev.latchkey.redis.codec.Samples.Packed;
import dev.latchkey.redis.codec.Samples.Point;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.math.MathContext;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.chrono.JapaneseDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.cache.support.NullValue;

@SuppressWarnings({"JdkObsolete", "JavaUtilDate", "UnnecessaryStringBuilder"})
class ValuesTest {
  record Tree(String name, int size, List<Tree> children, Set<Owner> owners) {}

  static final class Owner {
    String name;
    Object owned;

    @Override
    public boolean equals(Object other) {
      return other instanceof Owner that && name.equals(that.name);
    }

    @Override
    public int hashCode() {
      return name.hashCode();
    }
  }

  static final class Hooked implements Serializable {
    private static final long serialVersionUID = 1;
    final Point point = new Point(1, 2);
    transient String secret = "secret";
    transient int sum;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      sum = point.x() + point.y();
    }
  }

  static final class Section extends HashMap<String, Object> {
    private static final long serialVersionUID = 1;
    long revision;
  }

  static final class ByLength implements Comparator<String> {
    @Override
    public int compare(String a, String b) {
      return Integer.compare(a.length(), b.length());
    }
  }

  record Holder(List<Object> things) {}

  @Test
  void scalarsComeBackEqual() {
    Samples.scalars().forEach(scalar -> assertThat(roundTrip(scalar)).isEqualTo(scalar));
    assertThat(roundTrip(Samples.scalars())).isEqualTo(Samples.scalars());
  }

  static Stream<Object> otherJdkValues() throws Exception {
    var properties = new Properties();
    properties.setProperty("a", "b");
    var calendar = new GregorianCalendar(TimeZone.getTimeZone("Asia/Tokyo"));
    return Stream.of(
        calendar,
        TimeZone.getTimeZone("Asia/Tokyo"),
        BitSet.valueOf(new long[] {5}),
        new StringBuilder("a"),
        new StringBuffer("a"),
        new AtomicLong(3),
        new AtomicBoolean(true),
        Pattern.compile("a+"),
        new File("a"),
        MathContext.DECIMAL64,
        InetAddress.getLoopbackAddress(),
        InetSocketAddress.createUnresolved("localhost", 1),
        URI.create("file:/a").toURL(),
        JapaneseDate.of(2024, 1, 1),
        new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1)),
        EnumSet.of(DayOfWeek.MONDAY),
        properties,
        new LinkedBlockingQueue<>(List.of(1)),
        new CopyOnWriteArraySet<>(List.of(1)),
        ConcurrentHashMap.newKeySet(),
        Collections.checkedList(new ArrayList<>(List.of("a")), String.class),
        new TreeMap<>(Map.of(1, 2, 3, 4)).headMap(2),
        Collections.unmodifiableMap(new HashMap<>(Map.of(1, 2))).entrySet(),
        new IllegalStateException("a", new IOException()));
  }

  @ParameterizedTest
  @MethodSource
  void otherJdkValues(Object value) {
    Object decoded = DEFAULTS.decodeValue(DEFAULTS.encodeValue(value));

    assertThat(decoded).hasSameClassAs(value);
    if (value instanceof Calendar) {
      assertThat(decoded).isEqualTo(value);
    } else {
      assertThat(decoded).hasToString(value.toString());
    }
  }

  @Test
  void anEnumMapKeepsItsNullsAndTheTypeOfItsKeys() {
    var map = new EnumMap<DayOfWeek, Object>(DayOfWeek.class);
    var empty = roundTrip(map);
    map.put(DayOfWeek.FRIDAY, null);
    map.put(DayOfWeek.MONDAY, List.of(1));

    empty.putAll(map);

    assertThat(roundTrip(map)).hasSameClassAs(map).isEqualTo(map).isEqualTo(empty);
  }

  @Test
  void anEnumMapCanBeSharedAndPartOfACycle() {
    var map = new EnumMap<DayOfWeek, Object>(DayOfWeek.class);
    List<Object> owner = new ArrayList<>(List.of(map));
    map.put(DayOfWeek.MONDAY, owner);

    List<Object> decodedOwner = roundTrip(owner);
    map.put(DayOfWeek.FRIDAY, map);
    var decodedMap = roundTrip(map);

    assertThat(((Map<?, ?>) decodedOwner.get(0)).get(DayOfWeek.MONDAY) == decodedOwner).isTrue();
    assertThat(decodedMap.get(DayOfWeek.FRIDAY) == decodedMap).isTrue();
    assertThat(((List<?>) decodedMap.get(DayOfWeek.MONDAY)).get(0) == decodedMap).isTrue();
  }

  @Test
  void viewsBecomeCollectionsOfTheirOwn() {
    var map = new LinkedHashMap<>(Map.of("a", 1));
    List<Object> views =
        List.of(
            new ArrayList<>(List.of(1, 2, 3)).subList(1, 2),
            List.of(1, 2, 3).subList(0, 1),
            map.keySet(),
            map.entrySet(),
            Collections.nCopies(5000, "x"));

    assertThat(roundTrip(views)).isEqualTo(views);
    assertThat(roundTrip(map.values())).containsExactly(1);
  }

  @Test
  void collectionsKeepTheirOrderAndRules() {
    var recent = new LinkedHashMap<String, Integer>(4, 1, true);
    recent.put("a", 1);
    recent.put("b", 2);
    var decoded = roundTrip(recent);
    assertThat(decoded.get("a")).isOne();
    assertThat(decoded.keySet()).containsExactly("b", "a");

    var byLength = new TreeSet<>(new ByLength());
    byLength.addAll(List.of("bb", "c"));
    assertThat(roundTrip(byLength).contains("zz")).isTrue();
    assertThat(roundTrip(new TreeSet<>(String.CASE_INSENSITIVE_ORDER)).comparator())
        .isSameAs(String.CASE_INSENSITIVE_ORDER);
    assertThat(roundTrip(Stream.of(1).toList()).contains(null)).isFalse();
    assertThatThrownBy(() -> roundTrip(List.of(1)).clear())
        .isInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void aSerializableLambdaCanOrderASet() {
    var byLength =
        new TreeSet<>(
            Comparator.comparing((Function<String, Integer> & Serializable) String::length));
    byLength.addAll(List.of("bb", "c"));

    assertThat(roundTrip(byLength).ceiling("zz")).isEqualTo("bb");
  }

  @Test
  void cyclesAndSharedReferencesSurvive() {
    var owner = new Owner();
    owner.name = "alice";
    var root = new Tree("root", 3, new ArrayList<>(), Set.of(owner));
    root.children().add(new Tree("leaf", 0, List.of(), new HashSet<>(Set.of(owner))));
    owner.owned = root;

    Tree decoded = roundTrip(root);

    Owner copy = decoded.owners().iterator().next();
    assertThat(decoded.size()).isEqualTo(3);
    assertThat(copy.owned == decoded).isTrue();
    assertThat(decoded.owners().contains(owner)).isTrue();
    assertThat(decoded.children().get(0).owners().contains(owner)).isTrue();
    assertThat(decoded.children().get(0).owners().iterator().next()).isSameAs(copy);
  }

  @Test
  void mutableLeavesAndLongTextsAreStoredOnce() {
    var date = new Date(1);
    List<Date> dates = roundTrip(List.of(date, date, new Date(1)));

    assertThat(dates.get(0)).isSameAs(dates.get(1)).isNotSameAs(dates.get(2));
    assertThat(ALLOWING.encodeValue(Collections.nCopies(100, "x".repeat(1000))).length)
        .isLessThan(1300);
  }

  @Test
  void depthIsNoLimit() {
    Link chain = Link.END;
    for (int i = 0; i < 50_000; i++) {
      chain = new Link("", chain);
    }
    int length = 0;
    for (Link link = roundTrip(chain); link != Link.END; link = link.next) {
      length++;
    }
    assertThat(length).isEqualTo(50_000);
  }

  @Test
  void hooksKeepTheirMeaningAroundMembersThatAreNotSerializable() {
    Hooked hooked = roundTrip(new Hooked());
    assertThat(hooked.sum).isEqualTo(3);
    assertThat(hooked.secret).isNull();
    assertThat(roundTrip(new Packed(new Point(1, 2))).content).isEqualTo(new Point(1, 2));

    List<Object> proxied = List.of(List.of(1), Map.of(), LocalDate.EPOCH, EnumSet.of(Colour.RED));
    proxied.forEach(member -> assertThat(roundTrip(new Packed(member)).content).isEqualTo(member));

    var section = new Section();
    section.revision = 9;
    section.put("self", section);
    Section decoded = roundTrip(section);
    assertThat(decoded.revision).isEqualTo(9);
    assertThat(decoded.get("self") == decoded).isTrue();
  }

  @Test
  void springsNullValueStaysTheOneInstance() {
    assertThat(DEFAULTS.decodeValue(DEFAULTS.encodeValue(NullValue.INSTANCE)))
        .isSameAs(NullValue.INSTANCE);
  }

  @Test
  void whatIsNotDataIsRefusedWithItsPath() {
    Runnable lambda = () -> {};
    assertThatThrownBy(() -> roundTrip(new Holder(List.of(1, Thread.currentThread()))))
        .isExactlyInstanceOf(CacheException.class)
        .hasMessageContainingAll("'orders'", "Holder.things[1]", "not data");
    assertThatThrownBy(() -> roundTrip(List.of(lambda))).hasMessageContaining("lambda");
  }

  @Test
  void theLargestValueFitsAndOneMoreByteDoesNot() {
    assertThat(roundTrip(new byte[Codecs.LARGEST_VALUE - 1]).length)
        .isEqualTo(Codecs.LARGEST_VALUE - 1);
    assertThatThrownBy(() -> roundTrip(new byte[Codecs.LARGEST_VALUE]))
        .hasMessageContaining("limit of 16777216 bytes");
    assertThatThrownBy(() -> roundTrip(List.of(new long[Codecs.LARGEST_VALUE / 8])))
        .hasMessageContaining("limit of 16777216 bytes");
  }

  @Test
  void aUsersCodecReplacesOursAndIsNeverGivenOurBytes() {
    var configuration =
        new LatchkeyConfiguration<Caseless, Caseless>()
            .setKeyCodecFactory(Lowering::new)
            .setValueCodecFactory(Lowering::new);
    var codecs = Codecs.of("names", configuration, Map.of(), LOADER);

    assertThat(codecs.encodeKey(new Caseless("Al"))).containsExactly('C', 'a', 'l');
    assertThat(codecs.decodeKey(codecs.encodeKey(new Caseless("Al"))).name()).isEqualTo("al");
    assertThat(codecs.decodeValue(codecs.encodeValue(new Caseless("Al"))).name()).isEqualTo("al");
    assertThatThrownBy(() -> codecs.decodeValue(DEFAULTS.encodeValue("al")))
        .isInstanceOf(UndecodableException.class)
        .hasMessageContaining("without a value-codec");
    assertThatThrownBy(() -> DEFAULTS.decodeValue(codecs.encodeValue(new Caseless("Al"))))
        .hasMessageContaining("with a value-codec");
    assertThatThrownBy(() -> codecs.decodeValue(new byte[] {'C'}))
        .isInstanceOf(UndecodableException.class)
        .hasCauseInstanceOf(IOException.class);
  }

  private static final class Lowering implements Codec<Caseless> {
    @Override
    public byte[] encode(Caseless object) {
      return object.name().toLowerCase(Locale.ROOT).getBytes(UTF_8);
    }

    @Override
    public Caseless decode(byte[] bytes) throws IOException {
      if (bytes.length == 0) {
        throw new IOException("empty");
      }
      return new Caseless(new String(bytes, UTF_8));
    }
  }
}
