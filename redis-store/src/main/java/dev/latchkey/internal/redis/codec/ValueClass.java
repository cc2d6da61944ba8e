package dev.latchkey.internal.redis.codec;

import static java.util.Objects.requireNonNull;

import dev.latchkey.internal.catalogue.TypeRule;
import dev.latchkey.internal.classmodel.ClassAccess;
import dev.latchkey.internal.classmodel.ClassModel;
import dev.latchkey.internal.redis.codec.Containers.Container;
import dev.latchkey.internal.redis.codec.StoredForms.StoredForm;
import org.jspecify.annotations.Nullable;

/**
 * What {@link ValueWriter} knows of one class in one cache, so that an object costs one lookup.
 *
 * <p>A class is checked against the allow list only when its name is first written, since an object
 * that {@code writeReplace} exchanges needs no allowing. Threads may race to fill in those fields.
 */
final class ValueClass {
  enum Kind {
    SCALAR,
    /** A scalar whose identity matters, or a string, which may be long enough to write once. */
    NUMBERED_SCALAR,
    ENUM,
    CLASS,
    ARRAY,
    CONTAINER,
    OBJECT
  }

  final Class<?> type;
  final Kind kind;
  final boolean isJdk;

  private final ClassAllowList classes;
  private final @Nullable Scalar<?> scalar;
  private final @Nullable Container container;
  private @Nullable Rules rules;
  private @Nullable String name;
  private @Nullable ClassSchema schema;
  private @Nullable FieldsWriter fieldsWriter;

  /** What the catalogue says of a class of kind {@link Kind#OBJECT}. */
  record Rules(
      TypeRule rule,
      @Nullable StoredForm form,
      @Nullable ClassModel model,
      @Nullable AbbreviationWriter abbreviated) {}

  ValueClass(Class<?> type, ClassAllowList classes) {
    this.type = type;
    this.classes = classes;
    isJdk = ClassAccess.isJdk(type);
    scalar = Scalars.of(type);
    container = Containers.ofClass(type);
    if (scalar != null) {
      boolean plain = scalar.use() == Scalar.Use.ANYWHERE && type != String.class;
      kind = plain ? Kind.SCALAR : Kind.NUMBERED_SCALAR;
    } else if (Enum.class.isAssignableFrom(type)) {
      kind = Kind.ENUM;
    } else if (type == Class.class) {
      kind = Kind.CLASS;
    } else if (type.isArray()) {
      kind = Kind.ARRAY;
    } else {
      kind = container != null ? Kind.CONTAINER : Kind.OBJECT;
    }
  }

  Scalar<?> scalar() {
    return requireNonNull(scalar);
  }

  Container containerOf(Object object) {
    return Containers.variant(requireNonNull(container), object);
  }

  /** Refuses a class whose instances no other JVM could use. */
  Rules rules() {
    Rules known = rules;
    if (known == null) {
      TypeRule rule = classes.forms.ruleFor(type);
      StoredForm form = classes.forms.ofValue(rule);
      boolean onlyInForm = form != null && !rule.abbreviates();
      known =
          new Rules(
              rule,
              form,
              onlyInForm ? null : ClassModel.of(type),
              form == null ? null : AbbreviationWriter.of(form));
      rules = known;
    }
    return known;
  }

  /** The name of the static final field in which the class holds this instance, if any. */
  @Nullable String constantName(Object object) {
    ClassModel model = kind == Kind.OBJECT && !isJdk ? rules().model() : null;
    return model == null ? null : model.constantName(object);
  }

  /** Whether the class has a short form. Ask only once an instance has been written. */
  boolean isAbbreviated() {
    Rules known = rules;
    return known != null && known.form() != null && known.rule().abbreviates();
  }

  /**
   * Null unless the class has a short form that can be streamed, and until an instance has been
   * written.
   */
  @Nullable AbbreviationWriter abbreviationWriter() {
    Rules known = rules;
    return known == null ? null : known.abbreviated();
  }

  /** Whether a reader may be unable to allocate an instance before it has made the parts. */
  boolean mayNeedItsParts() {
    return kind == Kind.CONTAINER
        || (kind == Kind.OBJECT && (fieldsWriter == null || type.isRecord()));
  }

  /** Whether the hash code of an instance that has been written may include its parts'. */
  boolean mayHashDeeply() {
    ClassSchema known = schema;
    return known == null
        || known.hashing.deep()
        || known.model.isStreamed()
        || known.model.replaces()
        || rules().form() != null;
  }

  /** The name that is stored: of an array's component type, a constant's enum, or the class. */
  String name() {
    String known = name;
    if (known == null) {
      known =
          switch (kind) {
            case ARRAY -> classes.mentionedName(type.getComponentType());
            case ENUM -> classes.checkedName(type.isEnum() ? type : type.getSuperclass());
            default -> classes.checkedName(type);
          };
      name = known;
    }
    return known;
  }

  ClassSchema schema() {
    ClassSchema known = schema;
    if (known == null) {
      known = classes.schemaOf(type);
      fieldsWriter = rules().form() == null ? FieldsWriter.of(known.forValues) : null;
      schema = known;
    }
    return known;
  }

  /** Null unless every instance is stored by its fields, and until one has been. */
  @Nullable FieldsWriter fieldsWriter() {
    return fieldsWriter;
  }
}
