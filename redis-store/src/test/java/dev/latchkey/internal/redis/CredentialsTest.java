package dev.latchkey.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.latchkey.Credentials;
import dev.latchkey.CredentialsSupplier;
import dev.latchkey.locking.LockingCache;
import dev.latchkey.redis.testing.RedisServer;
import dev.latchkey.store.StoreUnavailableException;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tokens that rotate, and what a refused login or command says. */
class CredentialsTest extends Managers {
  private final RedisServer redis = closing(RedisServer.start());
  private final AtomicReference<String> user = new AtomicReference<>("first");
  private final AtomicInteger asked = new AtomicInteger();

  public static final class Fixed implements CredentialsSupplier {
    @Override
    public Credentials get() {
      return new Credentials("first", "secret-of-first");
    }
  }

  @BeforeEach
  void addUsers() {
    for (String name : List.of("first", "second")) {
      redis.cli("ACL", "SETUSER", name, "on", ">secret-of-" + name, "~*", "&*", "+@all");
    }
  }

  @Test
  void aNamedClassTakesThePlaceOfTheAddressesLogin() {
    Properties properties = RedisServer.properties(address("nobody:wrong"));

    cache(with(properties, "credentials", Fixed.class.getName())).put("k", "v");

    assertThat(clientsOf("first")).isNotEmpty();
  }

  @Test
  void openConnectionsAndSubscriptionsHaveTheNextTokenBeforeTheOldOneEnds() throws Exception {
    LockingCache<String, String> cache = cache(supplied(this::shortLived));
    var lock = cache.lock("k", LONG, PATIENCE);
    var waiter = threads.submit(() -> cache.lock("k", LONG, PATIENCE));
    eventually("it has subscribed", () -> isSubscribed("first"));
    List<String> connections = idsOfUnsubscribed("first");

    user.set("second");
    eventually("all have moved", () -> clientsOf("first").isEmpty() && isSubscribed("second"));
    redis.cli("ACL", "DELUSER", "first");

    assertThat(idsOfUnsubscribed("second")).isNotEmpty().containsAll(connections);
    cache.putAndUnlock("k", "v", lock.handle());
    assertThat(waiter.get().value()).isEqualTo("v");
  }

  @Test
  void aRenewalThatFailsKeepsTheConnectionAndIsTriedAgain() throws Exception {
    LockingCache<String, String> cache = cache(supplied(this::shortLived));
    cache.put("k", "v");

    user.set("third");
    eventually("it was refused", () -> redis.cli("ACL", "LOG").contains("third"));
    assertThat(cache.get("k")).isEqualTo("v");

    redis.cli("ACL", "SETUSER", "third", "on", ">secret-of-third", "~*", "&*", "+@all");
    eventually("it has logged in", () -> !clientsOf("third").isEmpty());
  }

  @Test
  void eachNewConnectionAsksTheSupplier() throws Exception {
    LockingCache<String, String> cache =
        cache(supplied(() -> new Credentials(user.get(), "secret-of-" + user.get())));
    cache.put("k", "v");

    user.set("second");
    redis.cli("ACL", "DELUSER", "first");

    eventually("it is back", () -> "v".equals(cache.get("k")));
  }

  @Test
  void aSupplierThatFailsIsAnOutageWhoseMessageHasNoToken() throws Exception {
    var broken = new AtomicBoolean(true);
    LockingCache<String, String> cache =
        cache(
            supplied(
                () -> {
                  if (broken.get()) {
                    throw new IOException("secret");
                  }
                  return shortLived();
                }));

    assertThatThrownBy(() -> cache.get("k"))
        .isInstanceOf(StoreUnavailableException.class)
        .hasMessageContainingAll("latchkey.credentials", "IOException")
        .satisfies(
            failure ->
                assertThat(Stream.iterate(failure, Objects::nonNull, Throwable::getCause))
                    .noneMatch(each -> each.toString().contains("secret")));
    broken.set(false);
    eventually("it works", () -> cache.get("k") == null);
  }

  @Test
  void aSupplierThatHangsIsNamedAndCalledOnce() {
    CredentialsSupplier hanging =
        () -> {
          asked.incrementAndGet();
          Thread.sleep(LONG.toMillis());
          return shortLived();
        };
    LockingCache<String, String> cache = cache(with(supplied(hanging), "store-timeout", "500ms"));

    assertThatThrownBy(() -> cache.get("k"))
        .hasMessageContaining("latchkey.credentials has not answered");
    assertThat(asked).hasValue(1);
  }

  @ParameterizedTest
  @CsvSource({"first:secret-typo, refused the user name or password", ":secret, has no password"})
  void aRefusedLoginSaysWhatToCheck(String login, String problem) {
    assertThatThrownBy(() -> cache(RedisServer.properties(address(login))))
        .hasMessageContainingAll(problem, "latchkey.store")
        .satisfies(e -> assertThat(Throwables.getStackTrace(e)).doesNotContain("secret"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-evalsha", "-time", "resetkeys"})
  void anAclThatLacksSomethingIsNamed(String rule) {
    redis.cli("ACL", "SETUSER", "first", rule);

    assertThatThrownBy(() -> cache(supplied(new Fixed())).put("k", "v"))
        .hasMessageContaining("ACL rule");
  }

  @Test
  void anAclThatLacksTheChannelIsLogged() throws Exception {
    redis.cli("ACL", "SETUSER", "first", "-subscribe");
    List<LogRecord> records = new CopyOnWriteArrayList<>();
    Logger logger = Logger.getLogger("dev.latchkey.internal.redis.client.Subscription");
    logger.setFilter(records::add);
    closing(() -> logger.setFilter(null));
    LockingCache<String, String> cache = cache(supplied(new Fixed()));

    cache.lock("k", LONG, PATIENCE);
    var unused = threads.submit(() -> cache.lock("k", LONG, PATIENCE));

    eventually("it is logged", () -> !records.isEmpty());
    assertThat(records.get(0).getMessage()).contains("subscribe", "ACL rule");
  }

  private Credentials shortLived() {
    String name = user.get();
    return new Credentials(name, "secret-of-" + name, Instant.now().plusSeconds(1));
  }

  private Properties supplied(CredentialsSupplier supplier) {
    Properties properties = redis.properties();
    properties.put("latchkey.credentials", supplier);
    return properties;
  }

  private String address(String login) {
    return redis.address().replace("//", "//" + login + "@");
  }

  private List<String> clientsOf(String name) {
    return redis
        .cli("CLIENT", "LIST")
        .lines()
        .filter(c -> c.contains(" user=" + name + " "))
        .toList();
  }

  private boolean isSubscribed(String name) {
    return clientsOf(name).stream().anyMatch(client -> client.contains(" flags=P "));
  }

  private List<String> idsOfUnsubscribed(String name) {
    return clientsOf(name).stream()
        .filter(client -> !client.contains(" flags=P "))
        .map(client -> client.substring(0, client.indexOf(' ')))
        .toList();
  }
}
