package dev.latchkey.internal.catalogue;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the constructors that provably do nothing. Calling one is the same as allocating a blank
 * instance, except that the JIT can see through it.
 */
public final class EmptyConstructors {
  private static final int ALOAD_0 = 0x2a;
  private static final int INVOKESPECIAL = 0xb7;
  private static final int RETURN = 0xb1;

  private EmptyConstructors() {}

  /** Returns the constructor without parameters, if it and all that it calls only call the next. */
  public static @Nullable Constructor<?> of(Class<?> type) {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor();
      for (Class<?> level = type; level != Object.class; level = level.getSuperclass()) {
        ClassFile file = ClassFile.of(level);
        if (file == null || !onlyCallsSuper(level, file) || wasWoven(level, file)) {
          return null;
        }
      }
      return constructor;
    } catch (NoSuchMethodException | IOException | RuntimeException | LinkageError noProof) {
      return null;
    }
  }

  private static boolean onlyCallsSuper(Class<?> level, ClassFile file) {
    byte[] code = file.code("<init>", "()V");
    return code != null
        && code.length == 5
        && code[0] == (byte) ALOAD_0
        && code[1] == (byte) INVOKESPECIAL
        && code[4] == (byte) RETURN
        && file.member(ByteBuffer.wrap(code).getChar(2))
            .equals(
                new ClassFile.MemberReference(level.getSuperclass().getName(), "<init>", "()V"));
  }

  /** A weaver that changes a class as it is loaded gives it members that its file lacks. */
  private static boolean wasWoven(Class<?> level, ClassFile file) {
    return file.memberCount()
        != level.getDeclaredFields().length
            + level.getDeclaredMethods().length
            + level.getDeclaredConstructors().length;
  }
}
