package dev.latchkey.spring;

import static java.util.Objects.requireNonNullElse;
import static org.springframework.util.StringUtils.arrayToCommaDelimitedString;

import dev.latchkey.SslContextSupplier;
import dev.latchkey.store.StoreLocator;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslOptions;
import org.springframework.context.ApplicationContext;

/**
 * Gives {@code latchkey.store = redis} the connection that Spring Data Redis would have: that of a
 * service connection, or else of {@code spring.data.redis}. It needs none of that library's
 * classes.
 */
final class BootRedisLocator implements StoreLocator {
  private static final String PREFIX = "spring.data.redis.";
  private static final Duration SHORTEST_TIMEOUT = Duration.ofMillis(50);
  private static final Duration LONGEST_TIMEOUT = Duration.ofDays(1);

  private final ApplicationContext context;
  private final Binder binder;

  BootRedisLocator(ApplicationContext context) {
    this.context = context;
    this.binder = Binder.get(context.getEnvironment());
  }

  @Override
  public @Nullable Properties locate(String storeName) {
    if (!storeName.equals("redis")) {
      return null;
    }
    Properties settings =
        ServiceConnection.in(context)
            .map(BootRedisLocator::settingsOf)
            .orElseGet(this::fromProperties);
    Duration timeout = value("timeout", Duration.class, Duration.ZERO);
    if (timeout.compareTo(Duration.ZERO) > 0) {
      Duration allowed =
          Collections.min(
              List.of(LONGEST_TIMEOUT, Collections.max(List.of(SHORTEST_TIMEOUT, timeout))));
      settings.setProperty("latchkey.store-timeout", allowed.toString());
    }
    return settings;
  }

  private static Properties settingsOf(ServiceConnection service) {
    SslBundle bundle = service.sslBundle();
    return settings(
        service.address().format(bundle != null, service.login()),
        bundle == null ? null : () -> bundle);
  }

  private Properties fromProperties() {
    String bundle = text("ssl.bundle");
    boolean tls = value("ssl.enabled", Boolean.class, !bundle.isBlank());
    Supplier<SslBundle> bundles = tls && !bundle.isBlank() ? latest(bundle) : null;
    if (text("url").isBlank()) {
      String node =
          value("host", String.class, "localhost") + ":" + value("port", Integer.class, 6379);
      String login = RedisAddress.login(text("username"), text("password"));
      return settings(
          address(node, value("database", Integer.class, 0)).format(tls, login), bundles);
    }
    URI url = url();
    String node = url.getHost() + ":" + (url.getPort() < 0 ? 6379 : url.getPort());
    int database = url.getPath().length() > 1 ? Integer.parseInt(url.getPath().substring(1)) : 0;
    String user = requireNonNullElse(url.getUserInfo(), "");
    int colon = user.indexOf(':');
    String login =
        RedisAddress.login(user.substring(0, Math.max(colon, 0)), user.substring(colon + 1));
    return settings(
        address(node, database).format(tls || url.getScheme().equals("rediss"), login), bundles);
  }

  private RedisAddress address(String standaloneNode, int database) {
    List<String> sentinels = list("sentinel.nodes");
    String primary = text("sentinel.master");
    if (sentinels.isEmpty() != primary.isEmpty()) {
      throw RedisAddress.refused("sentinel.master and sentinel.nodes need each other");
    } else if (!sentinels.isEmpty()) {
      String login = RedisAddress.login(text("sentinel.username"), text("sentinel.password"));
      return RedisAddress.sentinel(sentinels, primary, database, login);
    } else if (!list("cluster.nodes").isEmpty()) {
      return RedisAddress.cluster(list("cluster.nodes"));
    } else if (!list("masterreplica.nodes").isEmpty()) {
      throw RedisAddress.refused(ServiceConnection.NO_PRIMARY);
    }
    return RedisAddress.standalone(standaloneNode, database);
  }

  private URI url() {
    try {
      URI url = new URI(text("url").strip());
      if (url.getHost() != null
          && String.valueOf(url.getScheme()).matches("rediss?")
          && url.getPath().matches("(/\\d{0,9})?")) {
        return url;
      }
    } catch (URISyntaxException revealsThePassword) {
      // Refused below.
    }
    throw RedisAddress.refused("the url is not redis[s]://[user:password@]host[:port][/database]");
  }

  /** Follows a bundle that Spring Boot reloads. */
  private Supplier<SslBundle> latest(String name) {
    SslBundles bundles = context.getBean(SslBundles.class);
    var latest = new AtomicReference<>(bundles.getBundle(name));
    bundles.addBundleUpdateHandler(name, latest::set);
    return latest::get;
  }

  private static Properties settings(String address, @Nullable Supplier<SslBundle> bundle) {
    var settings = new Properties();
    settings.setProperty("latchkey.store", address);
    if (bundle != null) {
      settings.put(
          "latchkey.ssl-context", (SslContextSupplier) () -> bundle.get().createSslContext());
      SslOptions options = bundle.get().getOptions();
      settings.setProperty(
          "latchkey.ssl-protocols", arrayToCommaDelimitedString(options.getEnabledProtocols()));
      settings.setProperty(
          "latchkey.ssl-ciphers", arrayToCommaDelimitedString(options.getCiphers()));
    }
    return settings;
  }

  private String text(String name) {
    return value(name, String.class, "");
  }

  private List<String> list(String name) {
    return binder.bind(PREFIX + name, Bindable.listOf(String.class)).orElseGet(List::of);
  }

  private <T> T value(String name, Class<T> type, T byDefault) {
    return binder.bind(PREFIX + name, type).orElseGet(() -> byDefault);
  }
}
