package dev.latchkey.internal.catalogue;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The constants and the methods' code of a class file, as chapter 4 of the JVM's spec has them. */
final class ClassFile {
  /** A field or method that code refers to. The owner is a name with dots. */
  record MemberReference(String owner, String name, String descriptor) {}

  private final String[] texts;
  private final int[] firstIndexes;
  private final int[] secondIndexes;
  private final Map<String, byte[]> code = new HashMap<>();
  private int memberCount;

  private ClassFile(DataInputStream in) throws IOException {
    in.skipNBytes(8);
    int count = in.readUnsignedShort();
    texts = new String[count];
    firstIndexes = new int[count];
    secondIndexes = new int[count];
    int index = 1;
    while (index < count) {
      index += readConstant(in, index);
    }
    in.skipNBytes(6);
    in.skipNBytes(2L * in.readUnsignedShort());
    readMembers(in); // The fields, which have no code.
    readMembers(in);
  }

  /** Returns null if the class's loader does not give out its file. */
  static @Nullable ClassFile of(Class<?> type) throws IOException {
    try (InputStream file =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      return file == null
          ? null
          : new ClassFile(new DataInputStream(new BufferedInputStream(file)));
    }
  }

  boolean hasText(String text) {
    return Arrays.asList(texts).contains(text);
  }

  /** The number of its fields, methods and constructors. */
  int memberCount() {
    return memberCount;
  }

  byte @Nullable [] code(String method, String descriptor) {
    return code.get(method + descriptor);
  }

  MemberReference member(int index) {
    int nameAndType = secondIndexes[index];
    return new MemberReference(
        texts[firstIndexes[firstIndexes[index]]].replace('/', '.'),
        texts[firstIndexes[nameAndType]],
        texts[secondIndexes[nameAndType]]);
  }

  /** Returns the number of slots that the constant takes. */
  private int readConstant(DataInputStream in, int index) throws IOException {
    switch (in.readUnsignedByte()) {
      case 1 -> texts[index] = in.readUTF();
      case 7, 8, 16, 19, 20 -> firstIndexes[index] = in.readUnsignedShort();
      case 15 -> in.skipNBytes(3);
      case 5, 6 -> {
        in.skipNBytes(8);
        return 2;
      }
      default -> {
        firstIndexes[index] = in.readUnsignedShort();
        secondIndexes[index] = in.readUnsignedShort();
      }
    }
    return 1;
  }

  private void readMembers(DataInputStream in) throws IOException {
    for (int members = in.readUnsignedShort(); members > 0; members--) {
      in.skipNBytes(2);
      String signature = texts[in.readUnsignedShort()] + texts[in.readUnsignedShort()];
      memberCount += signature.startsWith("<clinit>") ? 0 : 1;
      for (int attributes = in.readUnsignedShort(); attributes > 0; attributes--) {
        String name = texts[in.readUnsignedShort()];
        byte[] body = in.readNBytes(in.readInt());
        if (name.equals("Code")) {
          code.put(signature, Arrays.copyOfRange(body, 8, 8 + ByteBuffer.wrap(body).getInt(4)));
        }
      }
    }
  }
}
