package dev.latchkey.internal.catalogue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.reflect.Field;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Where a library's type departs from what its fields and serialization hooks would suggest. */
public final class TypeRule {
  /** The rule of a class that needs none. */
  public static final TypeRule NONE = new TypeRule();

  /** Reflective code that works something out from an instance. */
  public interface Derivation<T> {
    T of(Object instance) throws ReflectiveOperationException;
  }

  private @Nullable Derivation<Long> sharedBytes;
  private boolean ignoresHooks;
  private @Nullable BiPredicate<Field, Boolean> fieldChoice;
  private boolean guardsParts;
  private @Nullable LibraryForm copyForm;
  private @Nullable LibraryForm valueForm;
  private boolean abbreviates;
  private @Nullable LibraryForm keyForm;
  private @Nullable Derivation<Object> equalKey;
  private @Nullable String unstorable;

  TypeRule() {}

  /** If instances are shared and never copied, what estimates the heap bytes of one. */
  public @Nullable Derivation<Long> sharedBytes() {
    return sharedBytes;
  }

  /** Whether the class is treated as if it were not {@code Serializable}. */
  public boolean ignoresHooks() {
    return ignoresHooks;
  }

  /** Whether {@link #ignoresHooks} or {@link #keeps} changes anything. */
  public boolean changesFields() {
    return ignoresHooks || fieldChoice != null;
  }

  /** Whether a copy gets the field's value, given whether it would without this rule. */
  public boolean keeps(Field field, boolean usually) {
    return ignoresHooks || (fieldChoice == null ? usually : fieldChoice.test(field, usually));
  }

  /** Whether it is a wrapper whose monitor guards the collection inside it. */
  public boolean guardsParts() {
    return guardsParts;
  }

  /** The form that a copy on the heap is made through, if any. */
  public @Nullable LibraryForm copyForm() {
    return copyForm;
  }

  /** The form that a value is turned into bytes through, if any. */
  public @Nullable LibraryForm valueForm() {
    return valueForm;
  }

  /**
   * Whether the {@link #valueForm} is only a shorter way to store the fields. It gives no parts for
   * an object that it does not fit.
   */
  public boolean abbreviates() {
    return abbreviates;
  }

  /** A form whose parts are just what {@code equals} compares, if any. */
  public @Nullable LibraryForm keyForm() {
    return keyForm;
  }

  /** Of the keys that are equal to this one but would have other bytes, the one that is stored. */
  public Object representative(Object key) throws ReflectiveOperationException {
    return equalKey == null ? key : equalKey.of(key);
  }

  /** Why no other JVM could use an instance, with the remedy, or null if one could. */
  public @Nullable String unstorable() {
    return unstorable;
  }

  /** Shares what evicting a value would not free, and so weighs nothing. */
  @CanIgnoreReturnValue
  TypeRule share() {
    return share(instance -> 0L);
  }

  @CanIgnoreReturnValue
  TypeRule share(Derivation<Long> bytes) {
    sharedBytes = bytes;
    return this;
  }

  @CanIgnoreReturnValue
  TypeRule ignoreHooks() {
    ignoresHooks = true;
    return this;
  }

  void chooseFields(BiPredicate<Field, Boolean> choice) {
    fieldChoice = choice;
  }

  void guardParts() {
    guardsParts = true;
  }

  @CanIgnoreReturnValue
  TypeRule copyAndStoreAs(LibraryForm form) {
    copyForm = form;
    return storeAs(form);
  }

  @CanIgnoreReturnValue
  TypeRule storeAs(LibraryForm form) {
    valueForm = form;
    return this;
  }

  @CanIgnoreReturnValue
  TypeRule abbreviateAs(LibraryForm form) {
    abbreviates = true;
    return storeAs(form);
  }

  @CanIgnoreReturnValue
  TypeRule keyAs(LibraryForm form) {
    keyForm = form;
    return this;
  }

  void representKeysBy(Derivation<Object> derivation) {
    equalKey = derivation;
  }

  void refuseToStore(String reason) {
    unstorable = reason;
  }
}
