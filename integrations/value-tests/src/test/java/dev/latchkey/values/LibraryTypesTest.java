package dev.latchkey.values;

import static dev.latchkey.values.Stores.assertOneKey;
import static dev.latchkey.values.Stores.roundTrip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.DecimalNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableBiMap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedMultiset;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.Range;
import com.google.common.collect.Sets;
import com.google.common.collect.TreeBasedTable;
import com.google.common.collect.TreeMultimap;
import com.google.common.collect.TreeMultiset;
import com.google.common.util.concurrent.RateLimiter;
import com.google.protobuf.ByteString;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Struct;
import com.google.protobuf.Timestamp;
import com.google.protobuf.Value;
import dev.latchkey.values.Stores.StoreKind;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.time.DayOfWeek;
import java.util.ArrayList;
import java.util.Collections;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import javax.cache.Cache;
import kotlin.Lazy;
import kotlin.LazyKt;
import kotlin.LazyThreadSafetyMode;
import kotlin.Pair;
import kotlin.Triple;
import kotlin.Unit;
import kotlin.collections.CollectionsKt;
import kotlin.collections.IndexedValue;
import kotlin.collections.MapsKt;
import kotlin.collections.SetsKt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.security.core.authority.SimpleGrantedAuthority;
import org.springframework.security.core.userdetails.User;
import org.springframework.util.LinkedCaseInsensitiveMap;
import tech.jhipster.config.cache.PrefixedSimpleKey;

/** Libraries' own types, with no setting. */
class LibraryTypesTest {
  private static final String JSON =
      "{\"a\":[1,2.5,null,true,\"x\",12345678901234567890],\"b\":{}}";

  @RegisterExtension final Stores stores = new Stores();

  /** Each call makes new instances. */
  static List<Object> keys() throws Exception {
    var row = new LinkedCaseInsensitiveMap<Object>();
    row.put("ID", 1);
    List<Integer> builder = CollectionsKt.createListBuilder();
    builder.add(1);
    Map<String, Integer> mapBuilder = MapsKt.createMapBuilder();
    mapBuilder.put("a", 1);
    Set<Integer> setBuilder = SetsKt.createSetBuilder();
    setBuilder.add(1);
    var pairs = ImmutableListMultimap.of("a", 1, "b", 2, "a", 3);
    var table =
        ImmutableTable.<String, Integer, Long>builder().put("r", 1, 2L).put("s", 2, 3L).build();
    return List.of(
        ImmutableList.of(),
        ImmutableList.of(1, 2, 3).reverse(),
        ImmutableSet.of("a", "b"),
        ImmutableMap.of("a", ImmutableList.of(1), "b", ImmutableList.of()),
        ImmutableBiMap.of(1, 2, 3, 4),
        Sets.immutableEnumSet(DayOfWeek.MONDAY, DayOfWeek.FRIDAY),
        ImmutableSortedSet.of(2, 1),
        ImmutableSortedMap.of(2, "b", 1, "a"),
        pairs,
        ImmutableSetMultimap.copyOf(pairs),
        ArrayListMultimap.create(pairs),
        HashMultimap.create(pairs),
        LinkedHashMultimap.create(pairs),
        LinkedListMultimap.create(pairs),
        ImmutableMultiset.of(1, 1, 2),
        HashMultiset.create(List.of(1, 1, 2)),
        ConcurrentHashMultiset.create(List.of(1, 1)),
        table,
        HashBasedTable.create(table),
        HashBiMap.create(Map.of(1, 2)),
        Range.closedOpen(1, 5),
        Range.atLeast("a"),
        CollectionsKt.emptyList(),
        SetsKt.emptySet(),
        MapsKt.emptyMap(),
        CollectionsKt.build(builder),
        MapsKt.build(mapBuilder),
        SetsKt.build(setBuilder),
        new kotlin.collections.ArrayDeque<>(List.of(1)),
        new Pair<>("a", 1),
        new Triple<>(1, 2L, "c"),
        new IndexedValue<>(1, "a"),
        Unit.INSTANCE,
        new com.fasterxml.jackson.databind.ObjectMapper().readTree(JSON),
        new tools.jackson.databind.ObjectMapper().readTree(JSON),
        Timestamp.newBuilder().setSeconds(4).build(),
        ByteString.copyFromUtf8("abcdef").substring(1, 3),
        row,
        ResponseEntity.status(299).eTag("\"1\"").body("text"),
        ResponseEntity.ok(List.of(1)),
        User.withUsername("ada").password("secret").roles("A", "B").build(),
        new SimpleGrantedAuthority("A"),
        new PrefixedSimpleKey("build", "find", "ann", DayOfWeek.MONDAY),
        new GregorianCalendar(2020, 0, 1),
        TimeZone.getTimeZone("Europe/Paris"),
        InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
  }

  @ParameterizedTest
  @EnumSource
  void aCopyEqualsItsOriginal(StoreKind kind) throws Exception {
    Cache<Object, Object> cache = stores.open(kind);
    List<Object> values = new ArrayList<>(keys());
    values.add(TreeMultimap.create(ImmutableListMultimap.of(2, 1, 1, 2)));
    values.add(TreeMultiset.create(List.of(2, 1, 2)));
    values.add(ImmutableSortedMultiset.of(2, 1, 2));
    values.add(ImmutableSortedSet.<Integer>reverseOrder().add(1, 2).build());
    values.add(Collections.unmodifiableList(ImmutableList.of(1, 2)));
    values.add(Collections.unmodifiableMap(ImmutableMap.of(1, 2, 3, 4)));
    TreeBasedTable<Integer, Integer, String> sorted = TreeBasedTable.create();
    sorted.put(1, 2, "a");
    values.add(sorted);
    for (Object value : values) {
      assertThat(roundTrip(cache, value)).isEqualTo(value).hasSameHashCodeAs(value);
    }
  }

  @ParameterizedTest
  @EnumSource
  void equalKeysFindOneEntry(StoreKind kind) throws Exception {
    Cache<Object, Object> cache = stores.open(kind);
    List<Object> others = keys();
    int next = 0;
    for (Object key : keys()) {
      assertOneKey(cache, key, others.get(next++));
    }
    assertOneKey(cache, ImmutableMultiset.of(1, 2, 1), LinkedHashMultiset.create(List.of(2, 1, 1)));
    assertOneKey(cache, new User("ada", "one", List.of()), new User("ada", "two", List.of()));
  }

  @Test
  void aCacheOfReferencesCanWeighThem() throws Exception {
    Cache<Object, Object> cache = stores.open(StoreKind.HEAP, "defaults.store-by-value=false");
    List<Object> values = new ArrayList<>(keys());
    values.add(CollectionsKt.createListBuilder());
    for (Object value : values) {
      assertThat(roundTrip(cache, value)).isSameAs(value);
    }
  }

  record Search(
      ImmutableList<String> words,
      ImmutableMap<String, Integer> weights,
      ImmutableSetMultimap<String, Integer> pages) {}

  @Test
  void aKeyMayDeclareGuavasCollections() {
    var key =
        new Search(ImmutableList.of("a"), ImmutableMap.of("a", 1), ImmutableSetMultimap.of("a", 1));
    assertOneKey(stores.open(StoreKind.REDIS, "allowed-packages=dev.latchkey.values"), key, key);
  }

  @Test
  void anImmutableCollectionIsCopiedOnlyIfItsElementsAre() {
    Cache<Object, Object> cache = stores.open(StoreKind.HEAP);
    var fixed = ImmutableMap.of("a", ImmutableList.of(1, 2));
    List<Integer> inner = new ArrayList<>();

    assertThat(roundTrip(cache, fixed)).isSameAs(fixed);
    assertThat(roundTrip(cache, ImmutableList.of(inner)).get(0)).isNotSameAs(inner);
  }

  @ParameterizedTest
  @EnumSource
  void aTreeKeepsItsDecimalsAndIsIndependent(StoreKind kind) {
    Cache<Object, Object> cache = stores.open(kind);
    var amount = new BigDecimal("12345678901234567.90");
    var two =
        com.fasterxml.jackson.databind.node.JsonNodeFactory.instance.objectNode().put("n", amount);
    var three = tools.jackson.databind.node.JsonNodeFactory.instance.objectNode().put("n", amount);

    assertThat(roundTrip(cache, two).put("more", 1).get("n").decimalValue()).isEqualTo(amount);
    assertThat((Object) roundTrip(cache, three).put("more", 1))
        .hasToString("{\"n\":" + amount + ",\"more\":1}");
    assertThat(cache.get("k")).isEqualTo(three).hasToString("{\"n\":" + amount + "}");
    assertOneKey(
        stores.open(kind),
        DecimalNode.valueOf(new BigDecimal("1.0")),
        DecimalNode.valueOf(new BigDecimal("1.00")));
  }

  @ParameterizedTest
  @EnumSource
  void rowsUsersAndResponsesStillBehave(StoreKind kind) {
    Cache<Object, Object> cache = stores.open(kind);
    var row = new LinkedCaseInsensitiveMap<Object>();
    row.put("ID", 1);
    var user = new User("ada", "secret", List.of(new SimpleGrantedAuthority("A")));
    var response = ResponseEntity.ok().contentType(MediaType.APPLICATION_JSON).body("{}");

    assertThat(roundTrip(cache, row).get("id")).isEqualTo(1);
    assertThat(roundTrip(cache, response).getHeaders().getContentType())
        .isEqualTo(MediaType.APPLICATION_JSON);
    roundTrip(cache, user).eraseCredentials();
    assertThat((User) cache.get("k")).usingRecursiveComparison().isEqualTo(user);
  }

  @Test
  void aMessageIsOneKeyWhateverItHasCachedAndHoweverItsMapWasFilled() {
    Value yes = Value.newBuilder().setBoolValue(true).build();
    Struct key = Struct.newBuilder().putFields("a", yes).putFields("b", yes).build();
    Struct equal = Struct.newBuilder().putFields("b", yes).putFields("a", yes).build();
    assertThat(equal.getSerializedSize()).isPositive();

    assertOneKey(
        stores.open(StoreKind.REDIS, "structural-keys=com.google.protobuf.Struct"), key, equal);
  }

  @Test
  void aDynamicMessageKeepsItsSchemaOrIsRefused() {
    var seconds = Timestamp.getDescriptor().findFieldByName("seconds");
    var message =
        DynamicMessage.newBuilder(Timestamp.getDescriptor()).setField(seconds, 4L).build();

    assertThat(roundTrip(stores.open(StoreKind.HEAP), message).getField(seconds)).isEqualTo(4L);
    assertThatThrownBy(() -> stores.open(StoreKind.REDIS).put("k", message))
        .hasMessageContaining("generated message");
  }

  static final class Basket {
    final List<String> lines = new ArrayList<>();
    final Lazy<String> first;

    Basket(LazyThreadSafetyMode mode) {
      first = LazyKt.lazy(mode, () -> lines.get(0));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aPutDoesNotReadALazyProperty(LazyThreadSafetyMode mode) {
    var basket = new Basket(mode);
    Cache<Object, Object> redis =
        stores.open(StoreKind.REDIS, "allowed-packages=dev.latchkey.values");

    Basket copy = roundTrip(stores.open(StoreKind.HEAP), basket);
    assertThatThrownBy(() -> redis.put("k", basket))
        .hasMessageContainingAll("Basket.first", "Read it before the put");
    copy.lines.add("tea");

    assertThat(basket.first.isInitialized()).isFalse();
    assertThat(copy.first.getValue()).isEqualTo("tea");
    assertThat(roundTrip(redis, copy).first.getValue()).isEqualTo("tea");
  }

  @Test
  void aLiveObjectIsSharedOrRefused() {
    for (Object live :
        List.of(
            CircuitBreaker.ofDefaults("shop"),
            RateLimiter.create(1),
            new Semaphore(1),
            new CountDownLatch(1))) {
      assertThat(roundTrip(stores.open(StoreKind.HEAP), new Object[] {live})[0]).isSameAs(live);
      assertThatThrownBy(() -> stores.open(StoreKind.REDIS).put("k", live))
          .hasMessageContaining("live object");
    }
  }
}
