package dev.latchkey.internal.server.protocol.binary;

import java.util.Arrays;

/** The commands, each with its code, the code of its quiet form, and what its body must have. */
enum Opcode {
  GET(0x00, 0x09, Body.KEY, 0),
  GETK(0x0c, 0x0d, Body.KEY, 0),
  GAT(0x1d, 0x1e, Body.KEY, 4),
  GATK(0x23, 0x24, Body.KEY, 4),
  TOUCH(0x1c, Body.KEY, 4),
  SET(0x01, 0x11, Body.KEY_AND_VALUE, 8),
  ADD(0x02, 0x12, Body.KEY_AND_VALUE, 8),
  REPLACE(0x03, 0x13, Body.KEY_AND_VALUE, 8),
  APPEND(0x0e, 0x19, Body.KEY_AND_VALUE, 0),
  PREPEND(0x0f, 0x1a, Body.KEY_AND_VALUE, 0),
  DELETE(0x04, 0x14, Body.KEY, 0),
  INCREMENT(0x05, 0x15, Body.KEY, 20),
  DECREMENT(0x06, 0x16, Body.KEY, 20),
  FLUSH(0x08, 0x18, Body.NOTHING, 4),
  NOOP(0x0a, Body.NOTHING, 0),
  QUIT(0x07, 0x17, Body.NOTHING, 0),
  VERSION(0x0b, Body.NOTHING, 0),
  STAT(0x10, Body.OPTIONAL_KEY, 0),
  SASL_LIST(0x20, Body.NOTHING, 0),
  SASL_AUTH(0x21, Body.KEY_AND_VALUE, 0),
  SASL_STEP(0x22, Body.KEY_AND_VALUE, 0),
  TAP_CONNECT(0x40, Body.ANYTHING, 4),
  GET_LOCKED(0x94, Body.KEY, 4),
  UNLOCK_KEY(0x95, Body.KEY, 0),
  UNKNOWN(-1, Body.ANYTHING, 0);

  /** What follows the extras. */
  private enum Body {
    NOTHING,
    KEY,
    OPTIONAL_KEY,
    KEY_AND_VALUE,
    ANYTHING
  }

  private static final Opcode[] BY_CODE = new Opcode[256];

  static {
    Arrays.fill(BY_CODE, UNKNOWN);
    for (Opcode opcode : values()) {
      if (opcode != UNKNOWN) {
        BY_CODE[opcode.code] = opcode;
        BY_CODE[opcode.quietCode] = opcode;
      }
    }
  }

  private final int code;
  private final int quietCode;
  private final Body body;
  private final int extrasLength;

  Opcode(int code, Body body, int extrasLength) {
    this(code, code, body, extrasLength);
  }

  Opcode(int code, int quietCode, Body body, int extrasLength) {
    this.code = code;
    this.quietCode = quietCode;
    this.body = body;
    this.extrasLength = extrasLength;
  }

  static Opcode of(int code) {
    return BY_CODE[code];
  }

  /** Returns whether this command, asked for by that code, is in its quiet form. */
  boolean isQuiet(int askedBy) {
    return this != UNKNOWN && askedBy != code;
  }

  /** Returns whether a client may send this before it has signed in. */
  boolean isOpenToAll() {
    return this == VERSION || this == SASL_LIST || this == SASL_AUTH || this == SASL_STEP;
  }

  /** Returns whether a request's parts have the lengths that this command needs. */
  boolean accepts(int extras, int key, int value) {
    boolean extrasOptional = this == FLUSH || this == GET_LOCKED || this == TAP_CONNECT;
    return (extras == extrasLength || (extras == 0 && extrasOptional) || this == UNKNOWN)
        && switch (body) {
          case NOTHING -> key == 0 && value == 0;
          case KEY -> key > 0 && value == 0;
          case OPTIONAL_KEY -> value == 0;
          case KEY_AND_VALUE -> key > 0;
          case ANYTHING -> true;
        };
  }
}
