package dev.latchkey.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.latchkey.Codec;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.redis.Jackson2Codec;
import dev.latchkey.redis.Jackson3Codec;
import dev.latchkey.redis.JsonCodec;
import dev.latchkey.redis.testing.RedisServer;
import java.lang.reflect.InvocationTargetException;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.cache.Cache;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.jcache.JCacheCache;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DefaultTyping;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;

class JsonCodecTest extends Managers {
  private static final BigDecimal PRICE = new BigDecimal("19.90");
  private static final Before BEFORE = new Before("tea", PRICE, "shelf");

  record Before(String name, BigDecimal price, String removed) {}

  record After(BigDecimal price, String name, int added, List<String> alsoAdded) {}

  record WholePrice(int price) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  @JsonSubTypes(@JsonSubTypes.Type(Card.class))
  interface Payment {}

  record Card(String holder) implements Payment {}

  static class Basket {
    private final List<Before> items = new ArrayList<>();
    ZonedDateTime opened = null;

    public int getCount() {
      return items.size();
    }
  }

  static class GiftBasket extends Basket {}

  static final class NoCreator {
    final int sum;

    NoCreator(int first, int second) {
      sum = first + second;
    }
  }

  private final Properties redis = RedisServer.shared().properties();

  @Test
  void theSettingTakesTheDeclaredTypeAndRedisCliShowsTheJson() {
    Cache<String, Before> cache = bySetting("json", Before.class);
    cache.put("k", BEFORE);

    assertThat(cache.get("k")).isEqualTo(BEFORE);
    assertThat(RedisServer.shared().cli("GETRANGE", prefix(redis) + "e:Sk", 20, -1))
        .isEqualTo("{\"name\":\"tea\",\"price\":19.90,\"removed\":\"shelf\"}");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void anEntryOutlivesAChangeOfClassButIsNeverRounded(int jackson) {
    withMapper(jackson, Before.class).put("k", BEFORE);

    assertThat(withMapper(jackson, After.class).get("k"))
        .isEqualTo(new After(PRICE, "tea", 0, null));
    assertThat(withMapper(jackson, WholePrice.class).get("k")).isNull();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void untypedDecimalsStayExactAndDefaultTypingIsOff(int jackson) {
    var value =
        Map.of(
            "short",
            PRICE,
            "long",
            new BigDecimal("0.12345678901234567890123"),
            "named",
            List.of("java.util.Date", 0));
    withMapper(jackson, Map.class).put("k", value);

    assertThat((Object) withMapper(jackson, Map.class).get("k")).isEqualTo(value);
    Class<?> tree =
        jackson == 2
            ? com.fasterxml.jackson.databind.JsonNode.class
            : tools.jackson.databind.JsonNode.class;
    assertThat(withMapper(jackson, tree).get("k").toString())
        .contains(":19.90", ":0.12345678901234567890123")
        .doesNotContain("Immutable");
  }

  @Test
  void springNamesAGenericTypeAndCachesNull() {
    String type = "java.util.Map<java.lang.String, java.util.List<" + Before.class.getName() + ">>";
    var cache =
        new JCacheCache(manager(with(redis, "cache.c.value-codec", "json:" + type)).getCache("c"));
    cache.put("some", Map.of("a", List.of(BEFORE)));
    cache.put("none", null);

    assertThat(cache.get("some").get()).isEqualTo(Map.of("a", List.of(BEFORE)));
    assertThat(cache.get("none").get()).isNull();
    assertThatThrownBy(() -> cache.put("other", "text"))
        .hasMessageContaining("is for java.util.Map");
  }

  @Test
  void codeNamesAGenericType() {
    Cache<String, List<Payment>> cache =
        cache(
            redis,
            new LatchkeyConfiguration<String, List<Payment>>()
                .setValueCodecFactory(
                    () ->
                        new Jackson3Codec<>(
                            new JsonMapper(), new TypeReference<List<Payment>>() {})));
    cache.put("k", List.of(new Card("Ada")));

    assertThat(cache.get("k")).containsExactly(new Card("Ada"));
  }

  @Test
  void refusesWhatWouldNotComeBack() {
    assertThatThrownBy(() -> bySetting("json", Basket.class).put("k", new GiftBasket()))
        .hasMessageContainingAll("'c'", "would come back", "@JsonTypeInfo");
    assertThatThrownBy(() -> bySetting("json", NoCreator.class).put("k", new NoCreator(1, 2)))
        .hasMessageContainingAll("'c'", "@JsonCreator");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      cache.c.value-codec  | json                                 | Give the cache a value type
      cache.c.value-codec  | json:com.acme.Gone                   | "com.acme.Gone" cannot be loaded
      cache.c.value-codec  | json:java.util.List<java.lang.Long   | cannot be loaded
      cache.c.value-codec  | json:java.util.Map<java.lang.String> | takes 2 type arguments
      cache.c.key-codec    | json                                 | only for values
      defaults.value-codec | json                                 | latchkey.cache.NAME.value-codec
      """)
  void aSettingThatCannotWorkFailsBeforeTheCacheExists(String key, String value, String hint) {
    assertThatThrownBy(() -> cache(with(redis, key, value)))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("latchkey." + key, hint);
  }

  @Test
  void refusesANamedTypeThatTheCacheCannotHold() {
    assertThatThrownBy(() -> bySetting("json:java.lang.String", Before.class))
        .hasMessageContaining("not java.lang.String");
  }

  @Test
  void eitherJacksonWorksAloneAndReadsWhatTheOtherWrote() throws Exception {
    var basket = new Basket();
    basket.items.add(BEFORE);
    basket.opened = ZonedDateTime.parse("2024-03-01T10:15:30+01:00[Europe/Paris]");
    Codec<Basket> two = hiding("tools.jackson.");
    Codec<Basket> three = hiding("com.fasterxml.jackson.databind.");

    assertThat(two.getClass().getSimpleName()).isEqualTo("Jackson2Codec");
    assertThat(three.decode(two.encode(basket))).usingRecursiveComparison().isEqualTo(basket);
    assertThat(two.decode(three.encode(basket))).usingRecursiveComparison().isEqualTo(basket);
    assertThat(new String(two.encode(basket), UTF_8)).doesNotContain("count");
  }

  @Test
  void withoutJacksonTheErrorNamesWhatToAdd() {
    assertThatThrownBy(() -> hiding(".jackson."))
        .isInstanceOf(InvocationTargetException.class)
        .cause()
        .hasMessageContaining("Add tools.jackson.core:jackson-databind");
  }

  /** Returns a codec from a loader that cannot see the classes whose names have that part. */
  @SuppressWarnings("unchecked")
  private Codec<Basket> hiding(String part) throws ReflectiveOperationException {
    var parent =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.contains(part) || name.startsWith("dev.latchkey.redis.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    URL classes = JsonCodec.class.getProtectionDomain().getCodeSource().getLocation();
    Class<?> codec =
        closing(new URLClassLoader(new URL[] {classes}, parent))
            .loadClass(JsonCodec.class.getName());
    return (Codec<Basket>) codec.getMethod("of", Class.class).invoke(null, Basket.class);
  }

  private <V> Cache<String, V> bySetting(String setting, Class<V> type) {
    return cache(
        with(redis, "cache.c.value-codec", setting),
        new LatchkeyConfiguration<String, V>().setTypes(String.class, type));
  }

  /** The user's mapper has default typing, and rejects unknown fields. */
  private <V> Cache<String, V> withMapper(int jackson, Class<V> type) {
    Codec<V> codec;
    if (jackson == 2) {
      var mapper = new com.fasterxml.jackson.databind.ObjectMapper();
      codec =
          new Jackson2Codec<>(
              mapper.activateDefaultTyping(mapper.getPolymorphicTypeValidator()), type);
    } else {
      var anyClass = BasicPolymorphicTypeValidator.builder().allowIfSubType(Object.class).build();
      codec =
          new Jackson3Codec<>(
              JsonMapper.builderWithJackson2Defaults()
                  .activateDefaultTyping(anyClass, DefaultTyping.OBJECT_AND_NON_CONCRETE)
                  .build(),
              type);
    }
    return cache(
        redis,
        new LatchkeyConfiguration<String, V>()
            .setTypes(String.class, type)
            .setValueCodecFactory(() -> codec));
  }
}
