package dev.latchkey.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A packet of the binary protocol. Its extras, key and value have one byte in each character. */
public record Packet(
    int magic,
    int opcode,
    int status,
    int opaque,
    long cas,
    String extras,
    String key,
    String value) {
  static final int GET = 0x00;
  static final int SET = 0x01;
  static final int ADD = 0x02;
  static final int REPLACE = 0x03;
  static final int DELETE = 0x04;
  static final int INCREMENT = 0x05;
  static final int FLUSH = 0x08;
  static final int NOOP = 0x0a;
  static final int VERSION = 0x0b;
  static final int GETKQ = 0x0d;
  static final int APPEND = 0x0e;
  static final int STAT = 0x10;
  static final int SETQ = 0x11;
  static final int TOUCH = 0x1c;
  static final int GAT = 0x1d;
  static final int SASL_LIST = 0x20;
  static final int SASL_AUTH = 0x21;
  static final int TAP_CONNECT = 0x40;
  static final int GET_LOCKED = 0x94;
  static final int UNLOCK_KEY = 0x95;

  public static Packet request(int opcode, String key) {
    return new Packet(0x80, opcode, 0, 0, 0, "", key, "");
  }

  static Packet store(int opcode, String key, String value) {
    return request(opcode, key).withExtras(ints(0, 0)).withValue(value);
  }

  public static Packet read(InputStream stream) throws IOException {
    var input = new DataInputStream(stream);
    int magic = input.readUnsignedByte();
    int opcode = input.readUnsignedByte();
    int keyLength = input.readUnsignedShort();
    int extrasLength = input.readUnsignedShort() >> 8;
    int status = input.readUnsignedShort();
    int valueLength = input.readInt() - extrasLength - keyLength;
    return new Packet(
        magic,
        opcode,
        status,
        input.readInt(),
        input.readLong(),
        text(input, extrasLength),
        text(input, keyLength),
        text(input, valueLength));
  }

  static String ints(int... numbers) {
    var bytes = ByteBuffer.allocate(Integer.BYTES * numbers.length);
    bytes.asIntBuffer().put(numbers);
    return new String(bytes.array(), ISO_8859_1);
  }

  static String int64(long number) {
    return ints((int) (number >>> 32), (int) number);
  }

  Packet withExtras(String extras) {
    return new Packet(magic, opcode, status, opaque, cas, extras, key, value);
  }

  Packet withValue(String value) {
    return new Packet(magic, opcode, status, opaque, cas, extras, key, value);
  }

  public Packet withCas(long cas) {
    return new Packet(magic, opcode, status, opaque, cas, extras, key, value);
  }

  Packet withOpaque(int opaque) {
    return new Packet(magic, opcode, status, opaque, cas, extras, key, value);
  }

  int extraInt(int offset) {
    return ByteBuffer.wrap(extras.getBytes(ISO_8859_1)).getInt(offset);
  }

  /** Returns the packet as it travels. */
  public String wire() {
    String body = extras + key + value;
    int first = magic << 24 | opcode << 16 | key.length();
    return ints(first, extras.length() << 24 | status, body.length(), opaque) + int64(cas) + body;
  }

  private static String text(DataInputStream input, int length) throws IOException {
    byte[] bytes = new byte[length];
    input.readFully(bytes);
    return new String(bytes, ISO_8859_1);
  }
}
