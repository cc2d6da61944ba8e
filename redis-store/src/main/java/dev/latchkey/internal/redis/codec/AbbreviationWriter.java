package dev.latchkey.internal.redis.codec;

import dev.latchkey.internal.catalogue.Abbreviation;
import dev.latchkey.internal.redis.codec.StoredForms.StoredForm;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes the objects of one {@link Abbreviation} straight from their lists or maps. */
final class AbbreviationWriter {
  final Abbreviation abbreviation;

  private final String name;
  private final Hashing hashing;

  /** {@code (DirectWriter, Object element) void} */
  private final MethodHandle writePart;

  private AbbreviationWriter(StoredForm form, Abbreviation abbreviation) {
    this.abbreviation = abbreviation;
    name = form.form().name();
    hashing = form.hashing();
    writePart = abbreviation.partVisitor(FieldsWriter::writerOf);
  }

  /** Returns null unless the form is an abbreviation. */
  static @Nullable AbbreviationWriter of(StoredForm form) {
    Abbreviation abbreviation = form.bound().abbreviation();
    return abbreviation == null ? null : new AbbreviationWriter(form, abbreviation);
  }

  void write(Object object, Object contents, DirectWriter writer) throws Throwable {
    if (contents instanceof ArrayList<?> elements) {
      writeElements(elements, writer);
    } else {
      writeMembers((LinkedHashMap<?, ?>) contents, writer);
    }
    writer.write(abbreviation.settingOf(object));
  }

  @SuppressWarnings("NonApiType")
  private void writeElements(ArrayList<?> elements, DirectWriter writer) throws Throwable {
    int size = elements.size();
    writer.openForm(name, hashing, size + 1);
    for (int i = 0; i < size; i++) {
      writePart.invokeExact(writer, (Object) elements.get(i));
    }
  }

  @SuppressWarnings("NonApiType")
  private void writeMembers(LinkedHashMap<?, ?> members, DirectWriter writer) throws Throwable {
    int left = members.size();
    writer.openForm(name, hashing, 2 * left + 1);
    for (Map.Entry<?, ?> member : members.entrySet()) {
      writer.writeKey(member.getKey());
      writePart.invokeExact(writer, (Object) member.getValue());
      left--;
    }
    DirectWriter.requireUnchanged(left);
  }
}
