package dev.latchkey.internal.redis.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import dev.latchkey.internal.catalogue.Catalogue;
import dev.latchkey.internal.catalogue.TypeRule;
import dev.latchkey.internal.classmodel.ClassAccess;
import dev.latchkey.internal.classmodel.ClassModel;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A class's fields in their stored order, and a fingerprint that changes when they do. The order is
 * by name, so moving a field in the source changes nothing.
 */
final class ClassSchema {
  final Class<?> type;
  final ClassModel model;
  final long fingerprint;

  /** In the model's order. Empty if they are out of reach. */
  final List<Field> fields;

  /** For each stored position, the index among {@link #fields}. */
  final int[] order;

  /** Deep if its {@code hashCode} or {@code equals} must be expected to go through its parts. */
  final Hashing hashing;

  /**
   * The schema that values are written with: this one, unless the catalogue changes the class's
   * fields or hooks. That has another fingerprint, so what was written without it is still read.
   */
  final ClassSchema forValues;

  private final byte[] written;

  /** Made on first use. Threads may race for it, and it is immutable. */
  private @Nullable Blueprint blueprint;

  ClassSchema(Class<?> type) {
    this(type, ClassModel.of(type), describe(type), Catalogue.ruleFor(type));
  }

  private ClassSchema(Class<?> type, ClassModel model, String description, TypeRule rule) {
    this.type = type;
    this.model = model;
    fingerprint = digest(description);
    written = new ByteOutput(Codecs.LARGEST_VALUE).text(type.getName()).fixed(fingerprint).cut(0);
    forValues =
        rule.changesFields()
            ? new ClassSchema(type, ClassModel.under(rule, type), description + "*", TypeRule.NONE)
            : this;
    fields = Objects.requireNonNullElse(model.fields(), List.of());
    // The sort is stable, so a superclass's field comes before the one that hides it.
    order =
        IntStream.range(0, fields.size())
            .boxed()
            .sorted(comparing(i -> fields.get(i).getName()))
            .mapToInt(i -> i)
            .toArray();
    boolean hashesDeeply =
        type.isRecord()
            ? Modifier.isFinal(ClassAccess.objectMethod(type, "hashCode").getModifiers())
            : Collection.class.isAssignableFrom(type)
                || Map.class.isAssignableFrom(type)
                || (!ClassAccess.isJdk(type) && Catalogue.allows(type));
    hashing = hashesDeeply ? Hashing.DEEP : Hashing.SHALLOW;
  }

  List<Field> storedFields() {
    return Arrays.stream(order).mapToObj(fields::get).toList();
  }

  /** For the instances that are stored by their fields. */
  Blueprint blueprint() throws ReflectiveOperationException {
    Blueprint known = blueprint;
    if (known == null) {
      known = Blueprint.ofFields(this);
      blueprint = known;
    }
    return known;
  }

  void write(ByteOutput out) {
    out.raw(written);
  }

  /** Reads past what {@link #write} wrote, if that comes next. */
  boolean tryRead(ByteInput in) {
    return in.trySkip(written);
  }

  private static String describe(Class<?> type) {
    var text = new StringBuilder();
    for (Class<?> level = type; level != null; level = level.getSuperclass()) {
      text.append(level.getName()).append('{');
      if (ClassAccess.isJdk(level)) {
        // Its private fields come and go with releases, and only its serialized ones are stored.
        for (ObjectStreamField field : ObjectStreamClass.lookupAny(level).getFields()) {
          text.append(field.getName()).append(':').append(field.getTypeCode()).append(';');
        }
      } else {
        Field[] declared = level.getDeclaredFields();
        Arrays.sort(declared, comparing(Field::getName));
        Arrays.stream(declared).map(ClassSchema::describe).forEach(text::append);
      }
      text.append('}');
    }
    return text.toString();
  }

  private static String describe(Field field) {
    if (!Modifier.isStatic(field.getModifiers())) {
      String mark = Modifier.isTransient(field.getModifiers()) ? "~" : "";
      return mark + field.getName() + ':' + field.getGenericType().getTypeName() + ';';
    }
    return field.getName().equals("serialVersionUID")
        ? "#" + ObjectStreamClass.lookupAny(field.getDeclaringClass()).getSerialVersionUID() + ';'
        : "";
  }

  private static long digest(String description) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(description.getBytes(UTF_8));
      return ByteBuffer.wrap(hash).getLong();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
