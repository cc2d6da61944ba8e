package dev.latchkey.server.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/**
 * The rest of memcached's flags, so that its configuration can stay as it is. One that tunes what
 * Latchkey does not have is passed over. One whose absence would open the server wider, or keep
 * clients from it, is refused.
 */
final class MemcachedFlags {
  private static final String TUNING_SWITCHES =
      "-k --lock-memory, -r --enable-coredumps, -L --enable-largepages, -C --disable-cas,"
          + " -W --disable-watch";
  private static final String TUNING_SETTINGS =
      "-f --slab-growth-factor, -n --slab-min-size, -R --max-reqs-per-event, -b --listen-backlog,"
          + " -B --protocol, -a --unix-mask, -e --memory-file, -N --napi_ids, -D";
  private static final String CERTIFICATES = "ssl_chain_cert";
  private static final String KEY = "ssl_key";
  private static final Set<String> TLS_RESTRICTIONS =
      Set.of("ssl_verify_mode", "ssl_ca_cert", "ssl_ciphers", "ssl_min_version");

  private final List<OptionSpec> tuning = new ArrayList<>();

  @Option(
      names = {"-o", "--extended"},
      split = ",",
      hidden = true)
  String[] extended = {};

  @Option(
      names = {"-U", "--udp-port"},
      hidden = true)
  int udpPort;

  @Option(
      names = {"-s", "--unix-socket"},
      hidden = true)
  Optional<String> unixSocket = Optional.empty();

  @Option(
      names = {"-F", "--disable-flush-all", "-X", "--disable-dumping"},
      hidden = true)
  boolean disablesCommands;

  @Option(
      names = {"-S", "--enable-sasl"},
      hidden = true)
  boolean sasl;

  @Option(
      names = {"-Z", "--enable-ssl"},
      hidden = true)
  boolean tls;

  /** Makes the command accept the flags that only tune memcached. */
  void addTuningTo(CommandSpec command) {
    addTuning(TUNING_SWITCHES, boolean.class);
    addTuning(TUNING_SETTINGS, String.class);
    tuning.forEach(command::addOption);
  }

  Optional<Path> tlsCertificates() {
    return tlsFile(CERTIFICATES);
  }

  /** Without a file of its own, the key is with the certificates. */
  Optional<Path> tlsKey() {
    return tlsFile(KEY).or(this::tlsCertificates);
  }

  void refuseUnsafe(boolean hasAuthFile, boolean hasTls) {
    refuseIf(udpPort != 0, "UDP (-U) is not served. Use -U 0, and clients that speak TCP.");
    refuseIf(unixSocket.isPresent(), "Unix sockets (-s) are not served. Use -l 127.0.0.1.");
    refuseIf(disablesCommands, "Single commands cannot be disabled (-F, -X). Use --auth-file.");
    refuseIf(sasl && !hasAuthFile, "SASL (-S) needs --auth-file, with user:password lines.");
    refuseIf(tls && !hasTls, "TLS (-Z) needs --tls-cert and --tls-key.");
    for (String name : extendedOptions().keySet()) {
      refuseIf(tls && TLS_RESTRICTIONS.contains(name), "-o " + name + " is not supported.");
    }
  }

  /** Returns the names of the flags that have no effect. */
  List<String> passedOver() {
    Stream<String> flags =
        tuning.stream().filter(flag -> flag.getValue() != null).map(OptionSpec::shortestName);
    Stream<String> options =
        extendedOptions().keySet().stream()
            .filter(name -> !tls || !Set.of(CERTIFICATES, KEY).contains(name))
            .map(name -> "-o " + name);
    return Stream.concat(flags, options).toList();
  }

  private void addTuning(String flags, Class<?> type) {
    for (String names : flags.split(", ", -1)) {
      tuning.add(OptionSpec.builder(names.split(" ", -1)).type(type).hidden(true).build());
    }
  }

  private Optional<Path> tlsFile(String option) {
    return Optional.ofNullable(tls ? extendedOptions().get(option) : null).map(Path::of);
  }

  private Map<String, String> extendedOptions() {
    Map<String, String> options = new LinkedHashMap<>();
    for (String option : extended) {
      String[] parts = option.split("=", 2);
      options.put(parts[0], parts.length == 2 ? parts[1] : "");
    }
    return options;
  }

  private static void refuseIf(boolean refused, String reason) {
    if (refused) {
      throw new IllegalArgumentException(reason);
    }
  }
}
