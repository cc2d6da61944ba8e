package dev.latchkey.internal.redis.codec;

import dev.latchkey.internal.catalogue.Abbreviation;
import dev.latchkey.internal.catalogue.LibraryForm;
import dev.latchkey.internal.classmodel.PendingObject;
import dev.latchkey.internal.classmodel.UnsupportedValueException;
import java.lang.reflect.Array;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What an object's header tells a reader. It is worked out once for all objects of a kind.
 *
 * @param pending describes an object with that many parts
 * @param inPlace makes the same object with no description in between, if that can be done
 * @param order for each stored position, the index among the parts, unless that is the position
 * @param census counts what a library will parse from a part
 */
@SuppressWarnings("ArrayRecordComponent")
record Blueprint(
    Kind kind,
    Hashing hashing,
    IntFunction<PendingObject> pending,
    @Nullable InPlaceReader inPlace,
    int @Nullable [] order,
    LibraryForm.@Nullable Counter census) {

  enum Kind {
    /** An array, or one of the JDK's containers. */
    CONTAINER,
    FIELDS,
    FORM,
    /** A form whose parts are leaves made for it alone. */
    OWNING_FORM,
    STREAM,
    REPLACED
  }

  static final Blueprint REPLACED =
      new Blueprint(Kind.REPLACED, Hashing.DEEP, parts -> PendingObject.replaced(), null);

  Blueprint(
      Kind kind,
      Hashing hashing,
      IntFunction<PendingObject> pending,
      @Nullable InPlaceReader inPlace) {
    this(kind, hashing, pending, inPlace, /* order= */ null, /* census= */ null);
  }

  static Blueprint ofContainer(Object sample, Hashing hashing, @Nullable InPlaceReader inPlace) {
    return new Blueprint(Kind.CONTAINER, hashing, PendingObject.like(sample), inPlace);
  }

  static Blueprint ofArray(Class<?> component) {
    var sample = (Object[]) Array.newInstance(component, 0);
    return ofContainer(sample, Hashing.DEEP, InPlaceReaders.ofArray(component));
  }

  static Blueprint ofForm(LibraryForm form, LibraryForm.Bound bound) {
    Abbreviation abbreviation = bound.abbreviation();
    return new Blueprint(
        form.ownsParts() ? Kind.OWNING_FORM : Kind.FORM,
        Hashing.ofForm(form),
        PendingObject.inForm(form, bound),
        abbreviation == null ? null : InPlaceReaders.ofAbbreviation(abbreviation),
        /* order= */ null,
        bound.census());
  }

  static Blueprint ofFields(ClassSchema schema) throws ReflectiveOperationException {
    if (schema.model.isStreamed()) {
      throw new UnsupportedValueException(
          schema.type.getName() + " has gained a serialized form since it was stored");
    }
    return new Blueprint(
        Kind.FIELDS,
        schema.hashing,
        parts -> schema.model.pending(new Object[parts]),
        InPlaceReaders.ofFields(schema),
        schema.order,
        /* census= */ null);
  }

  /** Whether the parts may go to a {@code readObject} method, which may copy an array. */
  boolean feedsHook() {
    return kind == Kind.STREAM || kind == Kind.REPLACED;
  }
}
