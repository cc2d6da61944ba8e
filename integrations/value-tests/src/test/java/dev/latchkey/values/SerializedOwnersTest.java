package dev.latchkey.values;

import static dev.latchkey.values.Stores.roundTrip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.latchkey.values.Stores.StoreKind;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.HashMap;
import javax.cache.Cache;
import kotlin.Lazy;
import kotlin.LazyKt;
import kotlin.text.Regex;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Libraries' objects directly inside a class that writes its own serialized form. */
@SuppressWarnings("serial")
class SerializedOwnersTest {
  private static final String ALLOWED = "allowed-packages=dev.latchkey.values";

  @RegisterExtension final Stores stores = new Stores();

  static class Offer implements Serializable {
    int number = 7;
    double rate = 0.5;
    JsonNode terms = priced("19.90");
    Regex code = new Regex("a+");
    transient JsonNode extra = priced("1.50");

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeObject(extra);
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      extra = (JsonNode) in.readObject();
    }
  }

  static final class NamedOffer extends Offer {
    final Lazy<String> name = LazyKt.lazy(() -> "offer " + number);

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
    }
  }

  static final class Prices extends HashMap<String, JsonNode> {}

  @ParameterizedTest
  @EnumSource
  void aTreeKeepsItsDecimalsAndTheClassesOfItsNodes(StoreKind kind) {
    Cache<Object, Object> cache = stores.open(kind, ALLOWED);
    var prices = new Prices();
    prices.put("a", priced("2.50"));
    prices.put("b", priced("2.5"));
    prices.put("c", JsonNodeFactory.instance.numberNode(1L));
    prices.put("d", JsonNodeFactory.instance.numberNode(1));

    Offer offer = roundTrip(cache, new Offer());
    Prices copy = roundTrip(cache, prices);

    assertThat(offer.terms.get("price").decimalValue()).isEqualTo("19.90");
    assertThat(offer.extra.get("price").decimalValue()).isEqualTo("1.50");
    assertThat(offer.rate).isEqualTo(0.5);
    assertThat(offer.code.matches("aa")).isTrue();
    assertThat(copy).isEqualTo(prices).hasToString(prices.toString());
    assertThat((Object) copy.get("a")).isNotSameAs(prices.get("a"));
  }

  @Test
  void aPutDoesNotReadALazyProperty() {
    var offer = new NamedOffer();
    Cache<Object, Object> redis = stores.open(StoreKind.REDIS, ALLOWED);

    NamedOffer copy = roundTrip(stores.open(StoreKind.HEAP), offer);
    assertThatThrownBy(() -> redis.put("k", offer)).hasMessageContaining("Read it before the put");
    copy.number = 8;

    assertThat(offer.name.isInitialized()).isFalse();
    assertThat(copy.name.getValue()).isEqualTo("offer 8");
    assertThat(roundTrip(redis, copy).name.getValue()).isEqualTo("offer 8");
  }

  private static JsonNode priced(String price) {
    return JsonNodeFactory.instance
        .objectNode()
        .set("price", new DecimalNode(new BigDecimal(price)));
  }
}
