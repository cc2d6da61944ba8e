package dev.latchkey.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs what docs/server.md shows. */
class DocsTest extends WithServers {
  /** A version, a token or a position, which differ from run to run. */
  private static final Pattern VARIABLE = Pattern.compile("lk1\\.\\S+|\\d{19}");

  @Test
  void theTranscriptsAreWhatTheServerSays() throws IOException {
    Client client = connect(start(builder()));
    Map<String, String> actual = new HashMap<>();
    var lines =
        (block("telnet") + block("tap")).lines().filter(line -> !line.startsWith("$")).toList();
    assertThat(lines).hasSizeGreaterThan(20);

    for (String line : lines) {
      if (line.startsWith("> ")) {
        client.send(
            VARIABLE.matcher(line.substring(2)).replaceAll(shown -> actual.get(shown.group())));
      } else {
        String reply = client.line();
        Matcher shown = VARIABLE.matcher(line);
        Matcher real = VARIABLE.matcher(reply);
        if (shown.find() && real.find()) {
          actual.putIfAbsent(shown.group(), real.group());
        }
        assertThat(reply)
            .isEqualTo(shown.replaceAll(found -> actual.getOrDefault(found.group(), "")));
      }
    }
  }

  @Test
  void thePythonExampleLosesNoUpdate() throws Exception {
    String script = block("python").replace("11211", Integer.toString(start(builder()).port()));

    assertThat(Programs.run("python3", "-c", script)).isEqualToIgnoringNewLines("60");
  }

  private static String block(String label) throws IOException {
    String page = Files.readString(Path.of("../docs/server.md"));
    Matcher block =
        Pattern.compile("```(?:text )?" + label + "\\R(.*?)```", Pattern.DOTALL).matcher(page);
    assertThat(block.find()).as("a %s block", label).isTrue();
    return block.group(1);
  }
}
