package dev.latchkey.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.internal.classmodel.ClassModel;
import dev.latchkey.internal.classmodel.PendingObject;
import java.io.InvalidClassException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class PendingObjectTest {
  record Team(int size, List<Object> members) {}

  @Test
  void aRecordIsMadeInsideACycleFromBoxedValues() throws Exception {
    PendingObject members = PendingObject.like(new ArrayList<>()).apply(1);
    PendingObject team = ClassModel.of(Team.class).pending(new Object[] {3, members});
    members.set(0, team);

    Team made = (Team) Copier.assemble(team);

    assertThat(made.size()).isEqualTo(3);
    assertThat(made.members().get(0) == made).isTrue();
  }

  @Test
  void aStreamIsMadeAgainAroundItsMembers() throws Exception {
    var properties = new Properties();
    properties.put("day", LocalDate.EPOCH);
    ClassModel model = ClassModel.of(Properties.class);
    ClassModel.SerializedObject stream = model.serialize(properties);
    PendingObject pending =
        model.pending(stream.bytes(), stream.classes(), stream.members().length);
    for (int i = 0; i < stream.members().length; i++) {
      pending.set(i, stream.members()[i]);
    }

    assertThat(Copier.assemble(pending)).isEqualTo(properties);
  }

  @Test
  void aStreamCannotClaimMoreElementsThanItHasBytesFor() throws Exception {
    List<String> copies = Collections.nCopies(1 << 30, null);
    ClassModel model = ClassModel.of(copies.getClass());
    ClassModel.SerializedObject stream = model.serialize(copies);

    assertThatThrownBy(() -> Copier.assemble(model.pending(stream.bytes(), stream.classes(), 0)))
        .isInstanceOf(InvalidClassException.class);
  }
}
