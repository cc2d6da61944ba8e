package dev.latchkey.store;

import dev.latchkey.CredentialsSupplier;
import dev.latchkey.SslContextSupplier;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.cache.configuration.Factory;

/**
 * The settings of a store on a server. The heap store accepts and ignores them, so that one file
 * serves an application on either.
 */
public final class SharedStoreSettings {
  /** Keeps one application's caches apart from others' on the same server. */
  public static final ManagerSetting<String> NAMESPACE =
      ManagerSetting.of("namespace", "latchkey", SharedStoreSettings::namespace);

  /** The longest wait for one request. */
  public static final ManagerSetting<Duration> STORE_TIMEOUT =
      ManagerSetting.of("store-timeout", Duration.ofSeconds(5), SharedStoreSettings::serverTime);

  /** How long a key stays busy after its JVM died inside a loader, writer or processor. */
  public static final ManagerSetting<Duration> HOLD_LEASE =
      ManagerSetting.of("hold-lease", Duration.ofSeconds(10), SharedStoreSettings::serverTime);

  /** For how long a JVM with a near cache can delay writes, if it is dead or cut off. */
  public static final ManagerSetting<Duration> NEAR_CACHE_LEASE =
      ManagerSetting.of("near-cache-lease", Duration.ofSeconds(2), SharedStoreSettings::serverTime);

  /** For how long a silent replica is waited for, where nobody else declares it down. */
  public static final ManagerSetting<Duration> REPLICA_DOWN_AFTER =
      ManagerSetting.of(
          "replica-down-after", Duration.ofSeconds(30), SharedStoreSettings::serverTime);

  /** Whether to grant locks on a server that may evict them. */
  public static final ManagerSetting<Boolean> LOCK_ON_EVICTING_SERVER =
      ManagerSetting.of("lock-on-evicting-server", false, SettingParsers::flag);

  /** Gives the credentials for the server, in place of any in the address. */
  public static final ManagerSetting<Optional<Factory<CredentialsSupplier>>> CREDENTIALS =
      ManagerSetting.ofObject("credentials", CredentialsSupplier.class);

  /** Gives the context for TLS, in place of the JVM's default. */
  public static final ManagerSetting<Optional<Factory<SslContextSupplier>>> SSL_CONTEXT =
      ManagerSetting.ofObject("ssl-context", SslContextSupplier.class);

  /** The versions of TLS to offer, or empty for the context's own. */
  public static final ManagerSetting<List<String>> SSL_PROTOCOLS =
      ManagerSetting.of("ssl-protocols", List.of(), SettingParsers::list);

  /** The cipher suites to offer, or empty for the context's own. */
  public static final ManagerSetting<List<String>> SSL_CIPHERS =
      ManagerSetting.of("ssl-ciphers", List.of(), SettingParsers::list);

  /** Packages and classes of keys whose {@code equals} compares all their fields. */
  public static final ManagerSetting<List<String>> STRUCTURAL_KEYS =
      ManagerSetting.of("structural-keys", List.of(), SharedStoreSettings::classPatterns);

  /** What may be decoded. Every store accepts this, since frameworks set it for any store. */
  public static final ManagerSetting<List<String>> ALLOWED_PACKAGES =
      ManagerSetting.additive("allowed-packages", SharedStoreSettings::classPatterns);

  /** All of the above. */
  public static final List<ManagerSetting<?>> ALL =
      List.of(
          NAMESPACE,
          STORE_TIMEOUT,
          HOLD_LEASE,
          NEAR_CACHE_LEASE,
          REPLICA_DOWN_AFTER,
          LOCK_ON_EVICTING_SERVER,
          CREDENTIALS,
          SSL_CONTEXT,
          SSL_PROTOCOLS,
          SSL_CIPHERS,
          STRUCTURAL_KEYS,
          ALLOWED_PACKAGES);

  private static final Pattern CLASS_PATTERN =
      Pattern.compile("(\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*(\\.|$))+\\*{0,2}");

  private SharedStoreSettings() {}

  private static String namespace(String text) {
    if (text.isEmpty()) {
      throw new IllegalArgumentException("a name, or leave the setting out");
    }
    return text;
  }

  private static Duration serverTime(String text) {
    Duration time = SettingParsers.time(text);
    if (time.toMillis() < 50 || time.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException("a time from 50ms to 1d");
    }
    return time;
  }

  static List<String> classPatterns(String text) {
    List<String> names = SettingParsers.list(text);
    if (!names.stream().allMatch(CLASS_PATTERN.asMatchPredicate())) {
      throw new IllegalArgumentException("names of packages or classes, with commas between");
    }
    return names;
  }
}
