package dev.latchkey.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.InvalidClassException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class SketchTest {
  record Team(int size, List<Object> members) {}

  @Test
  void aRecordIsMadeInsideACycleFromBoxedValues() throws Exception {
    Sketch members = Sketch.like(new ArrayList<>(), 1);
    Sketch team = Form.of(Team.class).sketch(new Object[] {3, members});
    members.set(0, team);

    Team made = (Team) team.assemble();

    assertThat(made.size()).isEqualTo(3);
    assertThat(made.members().get(0) == made).isTrue();
  }

  @Test
  void aStreamIsMadeAgainAroundItsMembers() throws Exception {
    var properties = new Properties();
    properties.put("day", LocalDate.EPOCH);
    Form form = Form.of(Properties.class);
    Form.Stream stream = form.stream(properties);
    Sketch sketch = form.sketch(stream.bytes(), stream.classes(), stream.members().length);
    for (int i = 0; i < stream.members().length; i++) {
      sketch.set(i, stream.members()[i]);
    }

    assertThat(sketch.assemble()).isEqualTo(properties);
  }

  @Test
  void aStreamCannotClaimMoreElementsThanItHasBytesFor() throws Exception {
    List<String> copies = Collections.nCopies(1 << 30, null);
    Form form = Form.of(copies.getClass());
    Form.Stream stream = form.stream(copies);

    assertThatThrownBy(() -> form.sketch(stream.bytes(), stream.classes(), 0).assemble())
        .isInstanceOf(InvalidClassException.class);
  }
}
