package dev.latchkey.internal.redis.codec;

import dev.latchkey.internal.catalogue.LibraryForm;
import dev.latchkey.internal.classmodel.PendingObject;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The hashing that one kind of object causes, for {@link DecodeBudget}.
 *
 * <p>Most values need no account of it. An object's <i>key depth</i> is 1 if it is a key, more if a
 * key's hash code reaches it, and otherwise 0. While keys are shallow trees, each object is hashed
 * at most that many times, which the budget always allows.
 *
 * @param deep whether its hash code includes its parts'
 * @param keyStride 1 if making it hashes every part, as with a set; 2 for every other, as with a
 *     map; or else 0
 * @param isUrl whether hashing it looks up a host
 */
record Hashing(boolean deep, int keyStride, boolean isUrl) {
  static final Hashing SHALLOW = new Hashing(/* deep= */ false, 0, /* isUrl= */ false);
  static final Hashing DEEP = deep(0);

  /** An object and a reference to it are a step each, and take at least one byte together. */
  private static final long MAX_FREE_KEY_DEPTH = DecodeBudget.STEPS_PER_BYTE / 2;

  private static final int MAX_SHORT_LEAF_STEPS = 16;

  static Hashing ofContainer(Object sample) {
    return deep(!PendingObject.hashesKeys(sample) ? 0 : sample instanceof Map ? 2 : 1);
  }

  static Hashing ofForm(LibraryForm form) {
    return deep(form.keyStride());
  }

  /** A stream could make any class that it lists, and does not say which members are keys. */
  static Hashing ofStream(ClassSchema schema, List<@Nullable Class<?>> types) {
    boolean isUrl = hasSubtype(types, URL.class);
    boolean keyed = hasSubtype(types, Set.class) || hasSubtype(types, Map.class);
    boolean deep = schema.hashing.deep || isUrl || keyed || hasSubtype(types, Collection.class);
    return new Hashing(deep || hasSubtype(types, BitSet.class), keyed ? 1 : 0, isUrl);
  }

  /** The steps to hash a long leaf that does not remember its hash code, or 0 for any other. */
  static int stepsOfLeaf(@Nullable Object leaf) {
    int steps = 0;
    if (leaf instanceof BigInteger number) {
      steps = number.bitLength() / Integer.SIZE;
    } else if (leaf instanceof BigDecimal number) {
      steps = stepsOfLeaf(number.unscaledValue());
    } else if (leaf instanceof ByteBuffer buffer) {
      steps = buffer.remaining();
    } else if (leaf instanceof long[] wordsOfBitSet) {
      steps = wordsOfBitSet.length;
    }
    return steps > MAX_SHORT_LEAF_STEPS ? steps : 0;
  }

  /** The key depth of the part at a position, given the object's own. */
  int keyDepthOfPart(int keyDepth, int position) {
    if (hashesPartsAt(keyDepth)) {
      return keyDepth + 1;
    }
    return keyStride == 1 || isMapKey(position) ? 1 : 0;
  }

  /** Whether hashing a key goes through the parts of such an object at this key depth. */
  boolean hashesPartsAt(int keyDepth) {
    return keyDepth > 0 && deep;
  }

  boolean isMapKey(int position) {
    return keyStride == 2 && (position & 1) == 0;
  }

  /** Whether meeting such an object at this key depth calls for an exact account. */
  boolean needsAccount(int keyDepth, boolean metBefore) {
    return hashesPartsAt(keyDepth) && (metBefore || isUrl || keyDepth > MAX_FREE_KEY_DEPTH);
  }

  /** The same for a leaf. */
  static boolean leafNeedsAccount(int keyDepth, @Nullable Object leaf) {
    return keyDepth > 0 && stepsOfLeaf(leaf) > 0;
  }

  private static Hashing deep(int keyStride) {
    return new Hashing(/* deep= */ true, keyStride, /* isUrl= */ false);
  }

  private static boolean hasSubtype(List<@Nullable Class<?>> types, Class<?> kind) {
    return types.stream().anyMatch(type -> type != null && kind.isAssignableFrom(type));
  }
}
