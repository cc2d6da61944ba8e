package dev.latchkey.internal.redis.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latchkey.Codec;
import dev.latchkey.LatchkeyConfiguration;
import dev.latchkey.internal.catalogue.RuleRefusal;
import dev.latchkey.internal.classmodel.UnsupportedValueException;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.cache.CacheException;
import javax.cache.configuration.Factory;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the keys and values of one cache. Thread-safe.
 *
 * <p>What cannot be stored is refused with a {@link CacheException}. Bytes that cannot be decoded,
 * for whatever reason, give an {@link UndecodableException}.
 */
public final class Codecs<K, V> {
  /** The most bytes that an encoded key may have. */
  public static final int LARGEST_KEY = 1 << 20;

  /** The most bytes that an encoded value may have. */
  public static final int LARGEST_VALUE = 16 << 20;

  /** What differs between keys and values, apart from their own formats. */
  private static final class Role<T> {
    final String noun;
    final Class<?> type;
    final int limit;
    final @Nullable Codec<T> codec;

    Role(String noun, Class<T> type, int limit, @Nullable Factory<Codec<T>> factory) {
      this.noun = noun;
      this.type = MethodType.methodType(type).wrap().returnType();
      this.limit = limit;
      this.codec = factory == null ? null : factory.create();
    }
  }

  private final String cacheName;
  private final Role<K> key;
  private final Role<V> value;
  private final ClassAllowList classes;
  private final KeyEncoding keys;

  private Codecs(String cacheName, LatchkeyConfiguration<K, V> settings, ClassAllowList classes) {
    this.cacheName = cacheName;
    this.classes = classes;
    key = new Role<>("key", settings.getKeyType(), LARGEST_KEY, settings.getKeyCodecFactory());
    value =
        new Role<>(
            "value", settings.getValueType(), LARGEST_VALUE, settings.getValueCodecFactory());
    keys = new KeyEncoding(classes, key.type);
  }

  /**
   * Creates the codecs of a cache.
   *
   * @param options the manager's store settings, of which {@code structural-keys} and {@code
   *     allowed-packages} count
   * @param loader finds the classes that stored bytes name
   */
  public static <K, V> Codecs<K, V> of(
      String cacheName,
      LatchkeyConfiguration<K, V> configuration,
      Map<String, String> options,
      ClassLoader loader) {
    var declared = new DeclaredTypes(configuration.getKeyType(), configuration.getValueType());
    return new Codecs<>(cacheName, configuration, new ClassAllowList(declared, options, loader));
  }

  /** Lets stored bytes name these types as they may the cache's own key and value types. */
  public void declare(List<Type> types) {
    classes.declare(types);
  }

  /** Returns bytes that are the same for equal keys, in every JVM, and differ for unequal ones. */
  public byte[] encodeKey(K object) {
    return encodeKey(object, new ArrayList<>());
  }

  /** Does the same, and adds to the list each class whose fingerprint is in the bytes. */
  public byte[] encodeKey(K object, List<KeyFingerprint> fingerprints) {
    try {
      byte[] plain = encodePlainly(key, object);
      return plain != null ? plain : keys.encode(object, fingerprints);
    } catch (Exception | StackOverflowError | LinkageError | AssertionError e) {
      throw refused(
          "use a key of " + object.getClass().getTypeName(),
          completed(e, all -> new KeyEncoding(all, key.type).encode(object, new ArrayList<>())));
    }
  }

  /** Returns a key that encodes to these bytes. */
  public K decodeKey(byte[] bytes) {
    return decode(key, bytes);
  }

  /** Returns the bytes to store. Those of equal values may differ. */
  public byte[] encodeValue(V object) {
    ValueWriter writer = null;
    try {
      byte[] plain = encodePlainly(value, object);
      byte[] bytes = plain != null ? plain : DirectWriter.tryEncode(classes, object);
      if (bytes != null) {
        return bytes;
      }
      writer = new ValueWriter(classes);
      return writer.encode(object);
    } catch (Exception | StackOverflowError | LinkageError | AssertionError e) {
      throw refused(
          "store " + object.getClass().getTypeName() + (writer == null ? "" : writer.path()),
          completed(e, all -> new ValueWriter(all).encode(object)));
    }
  }

  /** Returns a new copy of the value that was encoded. */
  public V decodeValue(byte[] bytes) {
    return decode(value, bytes);
  }

  /** Returns null if the object needs the general key or value format. */
  private <T> byte @Nullable [] encodePlainly(Role<T> role, T object) throws Exception {
    if (role.codec != null) {
      return tagged(TypeTag.USER_CODEC, role.codec.encode(object), role.limit);
    } else if (object instanceof String text) {
      ByteOutput.requireWithin(text.length(), role.limit);
      return ByteOutput.isWellFormed(text)
          ? tagged(TypeTag.PLAIN_TEXT, text.getBytes(UTF_8), role.limit)
          : null;
    } else if (object instanceof Long || object instanceof Integer || object instanceof Double) {
      var out = new ByteOutput(role.limit);
      Objects.requireNonNull(Scalars.of(object.getClass())).write(out, object);
      return out.cut(0);
    }
    return object instanceof byte[] bytes && role == value
        ? tagged(TypeTag.PLAIN_BYTES, bytes, role.limit)
        : null;
  }

  private static byte[] tagged(int tag, byte[] payload, int limit) {
    ByteOutput.requireWithin(payload.length + 1L, limit);
    byte[] bytes = new byte[payload.length + 1];
    bytes[0] = (byte) tag;
    System.arraycopy(payload, 0, bytes, 1, payload.length);
    return bytes;
  }

  @SuppressWarnings("unchecked")
  private <T> T decode(Role<T> role, byte[] bytes) {
    try {
      ByteOutput.requireWithin(bytes.length, role.limit);
      Object object = read(role, bytes);
      if (object == null) {
        throw ByteInput.corrupt();
      } else if (!role.type.isInstance(object)) {
        throw new UnsupportedValueException(
            "it is of %s, but the cache is for %s"
                .formatted(object.getClass().getTypeName(), role.type.getTypeName()));
      }
      return (T) object;
    } catch (Exception | StackOverflowError | LinkageError | AssertionError | InternalError e) {
      throw new UndecodableException(
          "Cache '%s' cannot decode a stored %s: %s.".formatted(cacheName, role.noun, reason(e)),
          cause(e));
    }
  }

  private @Nullable Object read(Role<?> role, byte[] bytes) throws Exception {
    var in = new ByteInput(bytes);
    int tag = in.tag();
    if ((tag == TypeTag.USER_CODEC) != (role.codec != null)) {
      throw new UnsupportedValueException(
          "it was stored %s a %s-codec"
              .formatted(role.codec == null ? "with" : "without", role.noun));
    } else if (role.codec != null) {
      // As with any failure of the user's code, the next try may work, so this needs a cause.
      return Objects.requireNonNull(role.codec.decode(in.raw(in.remaining())), "decoded to null");
    } else if (tag == TypeTag.PLAIN_TEXT) {
      return in.utf8(in.remaining());
    } else if (role == key) {
      Object decoded = keys.decode(bytes);
      if (decoded instanceof String text && ByteOutput.isWellFormed(text)) {
        throw ByteInput.corrupt(); // Such a key is always written as PLAIN_TEXT.
      }
      return decoded;
    }
    Scalar<?> scalar = Scalars.tagged(tag);
    if (scalar != null) {
      Object object = scalar.read(in);
      return in.remaining() == 0 ? object : null;
    }
    return tag == TypeTag.PLAIN_BYTES ? in.raw(in.remaining()) : ValueReader.decode(classes, bytes);
  }

  private interface Encoding {
    void runWith(ClassAllowList classes) throws Exception;
  }

  /** Turns a refusal for one missing setting into one for all that stands in the object's way. */
  private Throwable completed(Throwable failure, Encoding encoding) {
    if (!(failure instanceof MissingSettings.Refusal)) {
      return failure;
    }
    var missing = new MissingSettings();
    String obstacle = "";
    try {
      encoding.runWith(new ClassAllowList(classes, missing));
    } catch (Exception | StackOverflowError | LinkageError | AssertionError e) {
      obstacle = ". But that alone will not do: " + reason(e);
    }
    String remedy = missing.describe(); // Empty if another thread has changed the object.
    return remedy.isEmpty() ? failure : new UnsupportedValueException(remedy + obstacle);
  }

  private CacheException refused(String action, Throwable failure) {
    return new CacheException(
        "Cache '%s' cannot %s: %s.".formatted(cacheName, action, reason(failure)), cause(failure));
  }

  /** Names a failure by its class alone, since its message may quote a value. */
  private static String reason(Throwable failure) {
    Throwable cause = cause(failure);
    return cause == null
        ? String.valueOf(unwrapped(failure).getMessage())
        : "that threw " + cause.getClass().getName();
  }

  private static @Nullable Throwable cause(Throwable failure) {
    Throwable unwrapped = unwrapped(failure);
    if (unwrapped instanceof RuleRefusal || unwrapped instanceof MissingSettings.Refusal) {
      return null;
    }
    return unwrapped instanceof UnsupportedValueException ? unwrapped.getCause() : unwrapped;
  }

  private static Throwable unwrapped(Throwable failure) {
    return failure instanceof InvocationTargetException && failure.getCause() != null
        ? unwrapped(failure.getCause())
        : failure;
  }
}
