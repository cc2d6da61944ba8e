package dev.latchkey.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class ParameterKeyTest {
  private static List<Object> arguments() {
    return Arrays.asList(
        null,
        1,
        1L,
        "1",
        List.of(),
        List.of(1),
        new int[0],
        new long[0],
        new Object[0],
        new String[0],
        new int[] {1},
        new Integer[] {1},
        new Object[] {1},
        new Object[] {null},
        new int[][] {{1}},
        new Object[] {new int[] {1}},
        new byte[] {1},
        new char[] {1},
        new boolean[] {true},
        new double[] {0.0},
        new double[] {-0.0},
        new double[] {Double.NaN});
  }

  @Test
  void keysAreEqualExactlyWhenTheirArgumentsAreDeeplyEqual() {
    for (Object a : arguments()) {
      for (Object b : arguments()) {
        boolean equal = Objects.deepEquals(a, b);
        assertThat(ParameterKey.of(a).equals(ParameterKey.of(b)))
            .as("%s, %s", a, b)
            .isEqualTo(equal);
        if (equal) {
          assertThat(ParameterKey.of(a)).hasSameHashCodeAs(ParameterKey.of(b));
        }
      }
    }
  }

  @Test
  void aKeySurvivesBeingRebuiltOrSerialized() throws Exception {
    var key = new ParameterKey(arguments());
    assertThat(new ParameterKey(key.parameters())).isEqualTo(key);
    assertThat(serialized(key)).isEqualTo(key).hasSameHashCodeAs(key);
  }

  @SuppressWarnings("unchecked")
  static <T> T serialized(T object) throws Exception {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }
}
