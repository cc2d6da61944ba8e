package dev.latchkey.internal.redis.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Credentials;
import dev.latchkey.internal.redis.client.Location.Mode;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocationTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://a                       | STANDALONE | false | [a:6379]           | 0
          REDISS://a_b.c:7000/            | STANDALONE | true  | [a_b.c:7000]       | 0
          redis://[::1]:7000/12           | STANDALONE | false | [::1:7000]         | 12
          redis-sentinel://a, b:1/main/2  | SENTINEL   | false | [a:26379, b:1]     | 2
          rediss-cluster://a,b            | CLUSTER    | true  | [a:6379, b:6379]   | 0
          """)
  void takesAnAddressApart(String text, Mode mode, boolean tls, String seeds, int database) {
    Location location = Location.parse(text);

    assertThat(location.mode()).isEqualTo(mode);
    assertThat(location.tls()).isEqualTo(tls);
    assertThat(location.seeds()).hasToString(seeds);
    assertThat(location.database()).isEqualTo(database);
  }

  @ParameterizedTest
  @CsvSource({"u:p, u, p", ":p, '', p", "p, '', p", "u%3Av:a:b@c/d?e#f+%25, u:v, a:b@c/d?e#f+%"})
  void aPasswordMayHoldAnything(String login, String user, String password) {
    assertThat(Location.parse("redis://" + login + "@a").login())
        .isEqualTo(new Credentials(user, password));
  }

  @Test
  void sentinelsHaveALoginOfTheirOwnAndNeitherIsPrinted() {
    Location location = Location.parse("redis-sentinel://:secret1@a/main?sentinel-login=u:secret2");

    assertThat(location.sentinelLogin()).isEqualTo(new Credentials("u", "secret2"));
    assertThat(location.toString()).doesNotContain("secret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis:secret@a                                | not followed by //
          redis://:secret                               | host or its port
          redis://user:secret                           | host or its port
          redis://:secret@a:70000                       | 1 to 65535
          redis://:secret@a,b                           | several hosts
          redis://:secret%@a                            | percent sign
          redis://:secret@a/main                        | database
          redis://a?password=secret                     | only parameter
          redis-cluster://:secret@a/1                   | database
          redis-sentinel://:secret@a                    | name-of-the-primary
          redis-sentinel://a/m?sentinel-login=x@secret  | name-of-the-primary
          """)
  void aMistakeIsNamedWithoutRepeatingTheAddress(String text, String problem) {
    assertThatThrownBy(() -> Location.parse(text))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining(problem)
        .hasMessageNotContaining("secret")
        .hasNoCause();
  }
}
