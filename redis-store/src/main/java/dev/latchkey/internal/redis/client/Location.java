package dev.latchkey.internal.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.regex.Pattern.CASE_INSENSITIVE;
import static java.util.regex.Pattern.DOTALL;

import dev.latchkey.Credentials;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.cache.CacheException;
import org.jspecify.annotations.Nullable;

/**
 * The value of {@code latchkey.store}, taken apart. No error repeats any of it, since a mistyped
 * address can have its password anywhere.
 *
 * @param seeds the server, the sentinels, or some of the cluster's nodes
 * @param primaryName the name under which the sentinels know the primary, or empty
 */
public record Location(
    Mode mode,
    boolean tls,
    List<Endpoint> seeds,
    String primaryName,
    int database,
    @Nullable Credentials login,
    @Nullable Credentials sentinelLogin,
    Access access) {

  private static final Pattern SCHEME =
      Pattern.compile("redis(s)?(?:-(sentinel|cluster))?:(.*)", CASE_INSENSITIVE | DOTALL);
  private static final Pattern REST =
      Pattern.compile("//(?:(.*)@)?([^/?@]*)/?([^?@]*)(?:\\?([^@]*))?", DOTALL);
  private static final Pattern HOST =
      Pattern.compile("(?:\\[([\\p{XDigit}:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

  /** How the servers are organized. */
  public enum Mode {
    STANDALONE,
    SENTINEL,
    CLUSTER
  }

  /** Returns whether the text has one of our schemes. */
  public static boolean isRedis(String text) {
    return SCHEME.matcher(text).matches();
  }

  /** Parses an address, or throws a {@link CacheException} that says what is wrong with it. */
  public static Location parse(String text) {
    Matcher scheme = match(SCHEME, text, "it does not begin with redis://");
    Mode mode =
        scheme.group(2) == null
            ? Mode.STANDALONE
            : Mode.valueOf(scheme.group(2).toUpperCase(Locale.ROOT));
    Matcher rest = match(REST, scheme.group(3), "its scheme is not followed by //");
    List<Endpoint> seeds = seeds(rest.group(2), mode == Mode.SENTINEL ? 26379 : 6379);
    if (mode == Mode.STANDALONE && seeds.size() > 1) {
      throw malformed("several hosts need redis-sentinel:// or redis-cluster://");
    }
    String database = rest.group(3);
    String primaryName = "";
    if (mode == Mode.SENTINEL) {
      String[] path = database.split("/", 2);
      primaryName = decode(path[0]);
      database = path.length > 1 ? path[1] : "";
      if (primaryName.isEmpty()) {
        throw malformed("the sentinels are not followed by /name-of-the-primary");
      }
    }
    if (!database.matches(mode == Mode.CLUSTER ? "0?" : "\\d{0,9}")) {
      throw malformed("the database is not a number, or in a cluster not 0");
    }
    return new Location(
        mode,
        scheme.group(1) != null,
        seeds,
        primaryName,
        database.isEmpty() ? 0 : Integer.parseInt(database),
        login(rest.group(1)),
        sentinelLogin(rest.group(4), mode),
        new Access(new Addresses(), Tls.OF_THE_JVM, /* logins= */ null));
  }

  /** Returns this location with the user's TLS and, unless they are null, credentials. */
  public Location with(Tls usersTls, @Nullable Logins logins) {
    return with(new Access(access.addresses(), usersTls, logins));
  }

  Location with(Access other) {
    return new Location(mode, tls, seeds, primaryName, database, login, sentinelLogin, other);
  }

  private static List<Endpoint> seeds(String hosts, int defaultPort) {
    List<Endpoint> seeds = new ArrayList<>();
    for (String text : hosts.split(",", -1)) {
      Matcher host = match(HOST, text.strip(), "a host or its port is missing or malformed");
      int port = host.group(3) == null ? defaultPort : Integer.parseInt(host.group(3));
      if (port < 1 || port > 65535) {
        throw malformed("a port is not from 1 to 65535");
      }
      seeds.add(new Endpoint(host.group(host.group(1) == null ? 2 : 1), port));
    }
    return List.copyOf(seeds);
  }

  /** Without a colon the text is a password, as it is to {@code redis-cli}. */
  private static @Nullable Credentials login(@Nullable String text) {
    if (text == null || text.isEmpty() || text.equals(":")) {
      return null;
    }
    int colon = text.indexOf(':');
    return new Credentials(
        decode(text.substring(0, Math.max(colon, 0))), decode(text.substring(colon + 1)));
  }

  private static @Nullable Credentials sentinelLogin(@Nullable String query, Mode mode) {
    String parameter = "sentinel-login=";
    if (query != null && (mode != Mode.SENTINEL || !query.startsWith(parameter))) {
      throw malformed("the only parameter is sentinel-login, for redis-sentinel://");
    }
    return query == null ? null : login(query.substring(parameter.length()));
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException revealsThePassword) {
      throw malformed("a percent sign is not written as %25");
    }
  }

  private static Matcher match(Pattern pattern, String text, String problem) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw malformed(problem);
    }
    return matcher;
  }

  private static CacheException malformed(String problem) {
    return new CacheException(
        "latchkey.store is not a Redis address: "
            + problem
            + ". Use redis://[user:password@]host[:port][/database],"
            + " redis-sentinel://host1,host2/primary or redis-cluster://host1,host2, with rediss"
            + " for TLS.");
  }
}
