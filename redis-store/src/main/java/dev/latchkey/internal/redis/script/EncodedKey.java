package dev.latchkey.internal.redis.script;

import dev.latchkey.internal.redis.client.Wakeups;
import dev.latchkey.internal.redis.codec.KeyFingerprint;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** A key's bytes, and the partition that they belong to. */
public final class EncodedKey {
  /** An order of keys that is the same in every JVM. */
  public static final Comparator<EncodedKey> BY_BYTES = (a, b) -> Arrays.compare(a.bytes, b.bytes);

  /** Where the key lives. */
  public final PartitionKeys partition;

  final byte[] bytes;

  /** The user's classes in the key. Empty for a key that was not encoded here. */
  final List<KeyFingerprint> fingerprints;

  private final @Nullable Object decoded;
  private final int hash;

  EncodedKey(
      byte[] bytes,
      @Nullable Object decoded,
      List<KeyFingerprint> fingerprints,
      List<PartitionKeys> partitions) {
    CRC32 checksum = new CRC32();
    checksum.update(bytes);
    this.bytes = bytes;
    this.fingerprints = fingerprints;
    this.decoded = decoded;
    this.hash = (int) checksum.getValue();
    this.partition = partitions.get((int) (checksum.getValue() % partitions.size()));
  }

  /** Returns the topic on which the end of this key's lock or hold is announced. */
  public int topic() {
    return Wakeups.topic(hash + partition.slot);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EncodedKey that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return hash;
  }

  /** Returns the key as an error message names it. */
  @Override
  public String toString() {
    return decoded == null ? "(not decoded)" : decoded.toString();
  }
}
