package dev.latchkey.internal.redis.codec;

import static dev.latchkey.internal.redis.codec.Scalar.Use.ANYWHERE;
import static dev.latchkey.internal.redis.codec.Scalar.Use.VALUES_ONLY;

import dev.latchkey.internal.classmodel.ClassAccess;
import dev.latchkey.internal.classmodel.UnsupportedValueException;
import dev.latchkey.internal.redis.codec.Scalar.Use;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Currency;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The table of {@link Scalar scalars}. Entries may be added, but never changed. */
@SuppressWarnings("JavaUtilDate")
final class Scalars {
  static final int END_OF_TAGS = 0x40;

  // The commonest, which are worth a test before the table's indirect calls.
  private static final int STRING = 0x01;
  private static final int BOOLEAN = 0x02;
  private static final int INTEGER = 0x06;
  private static final int LONG = 0x07;
  private static final int DOUBLE = 0x09;

  private static final @Nullable Scalar<?>[] BY_TAG = new Scalar<?>[END_OF_TAGS];
  private static final Map<Class<?>, Scalar<?>> BY_CLASS = new HashMap<>();

  /** Abstract types, which stand for the JDK's implementations of them. */
  private static final List<Scalar<?>> FAMILIES = new ArrayList<>();

  static {
    add(STRING, String.class, ByteOutput::text, ByteInput::text);
    add(BOOLEAN, Boolean.class, ByteOutput::flag, ByteInput::flag);
    add(0x03, Byte.class, (out, n) -> out.tag(n), in -> (byte) in.tag());
    add(0x04, Short.class, (out, n) -> out.room(2).putShort(n), in -> in.take(2).getShort());
    add(0x05, Character.class, (out, c) -> out.room(2).putChar(c), in -> in.take(2).getChar());
    add(INTEGER, Integer.class, (out, n) -> out.signed(n), ByteInput::integer);
    add(LONG, Long.class, ByteOutput::signed, ByteInput::signed);
    add(
        0x08,
        Float.class,
        (out, n) -> out.room(4).putInt(Float.floatToIntBits(n)),
        in -> in.take(4).getFloat());
    add(DOUBLE, Double.class, Scalars::float64, Scalars::float64);
    add(
        0x0a,
        BigInteger.class,
        (out, n) -> out.bytes(n.toByteArray()),
        in -> new BigInteger(in.bytes()));
    add(
        0x0b,
        BigDecimal.class,
        (out, n) -> out.bytes(n.unscaledValue().toByteArray()).signed(n.scale()),
        in -> new BigDecimal(new BigInteger(in.bytes()), in.integer()));
    add(
        0x0c,
        UUID.class,
        (out, id) -> out.fixed(id.getMostSignificantBits()).fixed(id.getLeastSignificantBits()),
        in -> new UUID(in.fixed(), in.fixed()));
    addText(0x0d, URI.class, URI::toString, URI::create);
    addText(0x0e, Currency.class, Currency::getCurrencyCode, Currency::getInstance);
    addText(0x0f, Charset.class, Charset::name, Charset::forName);
    add(0x10, Locale.class, Scalars::locale, Scalars::locale);
    add(
        0x11,
        OptionalInt.class,
        (out, n) -> n.ifPresentOrElse(value -> out.tag(1).signed(value), () -> out.tag(0)),
        in -> in.flag() ? OptionalInt.of(in.integer()) : OptionalInt.empty());
    add(
        0x12,
        OptionalLong.class,
        (out, n) -> n.ifPresentOrElse(value -> out.tag(1).signed(value), () -> out.tag(0)),
        in -> in.flag() ? OptionalLong.of(in.signed()) : OptionalLong.empty());
    add(
        0x13,
        OptionalDouble.class,
        (out, n) -> n.ifPresentOrElse(value -> float64(out.tag(1), value), () -> out.tag(0)),
        in -> in.flag() ? OptionalDouble.of(float64(in)) : OptionalDouble.empty());
    TimeScalars.register();
    ArrayScalars.register();
    add(0x38, Path.class, VALUES_ONLY, Scalars::path, in -> Path.of(in.text()));
    add(
        0x39,
        IntSummaryStatistics.class,
        VALUES_ONLY,
        (out, s) ->
            out.signed(s.getCount()).signed(s.getMin()).signed(s.getMax()).signed(s.getSum()),
        in -> new IntSummaryStatistics(in.signed(), in.integer(), in.integer(), in.signed()));
    add(
        0x3a,
        LongSummaryStatistics.class,
        VALUES_ONLY,
        (out, s) ->
            out.signed(s.getCount()).signed(s.getMin()).signed(s.getMax()).signed(s.getSum()),
        in -> new LongSummaryStatistics(in.signed(), in.signed(), in.signed(), in.signed()));
    add(
        0x3b,
        DoubleSummaryStatistics.class,
        VALUES_ONLY,
        (out, s) ->
            float64(float64(float64(out.signed(s.getCount()), s.getMin()), s.getMax()), s.getSum()),
        in -> new DoubleSummaryStatistics(in.signed(), float64(in), float64(in), float64(in)));
  }

  private Scalars() {}

  static @Nullable Scalar<?> of(Class<?> type) {
    Scalar<?> exact = BY_CLASS.get(type);
    if (exact == null && ClassAccess.isJdk(type)) {
      for (Scalar<?> family : FAMILIES) {
        if (family.type().isAssignableFrom(type)) {
          return family;
        }
      }
    }
    return exact;
  }

  static @Nullable Scalar<?> tagged(int tag) {
    return tag < BY_TAG.length ? BY_TAG[tag] : null;
  }

  /** Writes the object if it is one of the commonest scalars. */
  static boolean tryWriteCommon(ByteOutput out, Object object) {
    if (object instanceof String text) {
      writeString(out, text);
    } else if (object instanceof Integer number) {
      writeInt(out, number);
    } else if (object instanceof Long number) {
      writeLong(out, number);
    } else if (object instanceof Boolean flag) {
      writeBoolean(out, flag);
    } else if (object instanceof Double number) {
      writeDouble(out, number);
    } else {
      return false;
    }
    return true;
  }

  static void writeString(ByteOutput out, String text) {
    out.tag(STRING).text(text);
  }

  static void writeInt(ByteOutput out, int number) {
    out.tag(INTEGER, ByteOutput.zigzag(number));
  }

  static void writeLong(ByteOutput out, long number) {
    out.tag(LONG, ByteOutput.zigzag(number));
  }

  static void writeBoolean(ByteOutput out, boolean flag) {
    out.tag(BOOLEAN, flag ? 1 : 0);
  }

  static void writeDouble(ByteOutput out, double number) {
    float64(out.tag(DOUBLE), number);
  }

  /** Reads the body of the scalar with this tag. */
  static Object read(int tag, ByteInput in) {
    return switch (tag) {
      case STRING -> in.text();
      case INTEGER -> in.integer();
      case LONG -> in.signed();
      case BOOLEAN -> in.flag();
      case DOUBLE -> float64(in);
      default -> {
        Scalar<?> scalar = tagged(tag);
        if (scalar == null) {
          throw ByteInput.corrupt();
        }
        yield scalar.read(in);
      }
    };
  }

  static <T> void add(
      int tag, Class<T> type, BiConsumer<ByteOutput, T> writer, Function<ByteInput, T> reader) {
    add(tag, type, ANYWHERE, writer, reader);
  }

  static <T> void addText(
      int tag, Class<T> type, Function<T, String> printer, Function<String, T> parser) {
    add(tag, type, (out, object) -> out.text(printer.apply(object)), in -> parser.apply(in.text()));
  }

  static <T> void add(
      int tag,
      Class<T> type,
      Use use,
      BiConsumer<ByteOutput, T> writer,
      Function<ByteInput, T> reader) {
    var scalar = new Scalar<>(tag, type, use, writer, reader);
    BY_TAG[tag] = scalar;
    BY_CLASS.put(type, scalar);
    if (Modifier.isAbstract(type.getModifiers()) && !type.isArray()) {
      FAMILIES.add(scalar);
    }
  }

  /** As in {@link Double#equals}, all NaNs are one, and the two zeros differ. */
  private static ByteOutput float64(ByteOutput out, double number) {
    return out.fixed(Double.doubleToLongBits(number));
  }

  private static double float64(ByteInput in) {
    return Double.longBitsToDouble(in.fixed());
  }

  /** A language tag drops what is ill-formed, and the constructor takes no script or extension. */
  private static void locale(ByteOutput out, Locale locale) {
    String tag = locale.toLanguageTag();
    if (Locale.forLanguageTag(tag).equals(locale)) {
      out.tag(1).text(tag);
    } else if (locale.equals(
        new Locale(locale.getLanguage(), locale.getCountry(), locale.getVariant()))) {
      out.tag(0).text(locale.getLanguage()).text(locale.getCountry()).text(locale.getVariant());
    } else {
      throw new UnsupportedValueException(
          "it holds a Locale that its language tag does not restore");
    }
  }

  private static Locale locale(ByteInput in) {
    return in.flag()
        ? Locale.forLanguageTag(in.text())
        : new Locale(in.text(), in.text(), in.text());
  }

  private static void path(ByteOutput out, Path path) {
    if (!path.getFileSystem().equals(FileSystems.getDefault())) {
      throw new UnsupportedValueException("it holds a Path that is not of the default file system");
    }
    out.text(path.toString());
  }
}
