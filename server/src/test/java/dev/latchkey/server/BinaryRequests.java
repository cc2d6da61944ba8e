package dev.latchkey.server;

import static dev.latchkey.server.Packet.int64;
import static dev.latchkey.server.Packet.ints;

import java.util.Random;

/**
 * Random binary requests on a few keys, to which memcached 1.6 gives a response that we give too.
 */
public final class BinaryRequests {
  /** Stands where the key's last known cas value belongs. */
  static final long KNOWN_CAS = 2;

  private static final String[] KEYS = {"a", "b", "c d\r\n", "\0\u00ff", "k".repeat(250)};

  private final Random random;

  public BinaryRequests(long seed) {
    random = new Random(seed);
  }

  public Packet next() {
    return withoutOpaque(oneOf(KEYS)).withOpaque(random.nextInt());
  }

  private Packet withoutOpaque(String key) {
    return switch (random.nextInt(20)) {
      case 0, 1, 2, 3, 4, 5 ->
          conditional(oneOf(0x01, 0x11, 0x01, 0x02, 0x12, 0x03, 0x13), key)
              .withExtras(ints(oneOf(0, 1, -1), exptime()))
              .withValue(data());
      case 6, 7 -> conditional(oneOf(0x0e, 0x19, 0x0f, 0x1a), key).withValue(data());
      case 8, 9, 10, 11 -> Packet.request(oneOf(0x00, 0x09, 0x0c, 0x0d), key);
      case 12, 13 ->
          Packet.request(oneOf(0x1c, 0x1d, 0x1e, 0x23, 0x24), key).withExtras(ints(exptime()));
      case 14 -> conditional(oneOf(0x04, 0x14), key);
      case 15, 16, 17, 18 ->
          conditional(oneOf(0x05, 0x15, 0x06, 0x16), key)
              .withExtras(int64(number()) + int64(number()) + ints(oneOf(0, 1000, -1)));
      default ->
          oneOf(
              Packet.request(oneOf(0x08, 0x18), "").withExtras(oneOf("", ints(0))),
              Packet.request(oneOf(0x1b, 0x30, 0xff), "").withValue(data()),
              Packet.request(0x10, oneOf("reset", "nonsense")),
              Packet.request(0x20, ""),
              Packet.request(0x21, "PLAIN").withValue("\0user\0password"));
    };
  }

  private Packet conditional(int opcode, String key) {
    return Packet.request(opcode, key).withCas(oneOf(0L, 0L, 0L, 0L, KNOWN_CAS, KNOWN_CAS, -1L));
  }

  private String data() {
    return random.nextInt(40) == 0
        ? "x".repeat(20_000 + random.nextInt(20_000))
        : oneOf("", "text", "\u0080\u00fe", " 12 ", "7", Long.toUnsignedString(number()));
  }

  private long number() {
    return oneOf(0L, 1L, 9L, 100L, Long.MIN_VALUE, -1L);
  }

  private int exptime() {
    return oneOf(0, 0, 0, 1000, 2000, 2_592_001);
  }

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
