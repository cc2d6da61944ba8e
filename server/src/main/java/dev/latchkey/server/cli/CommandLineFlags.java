package dev.latchkey.server.cli;

import dev.latchkey.internal.server.memory.JavaHeap;
import dev.latchkey.server.MemcachedServer;
import dev.latchkey.server.ServerBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** The command line. Flags that memcached has too have its names, and the builder's defaults. */
@Command(
    name = "latchkey-server",
    description = "%nServes a cache, its locks and its change feed over memcached's protocols.%n",
    mixinStandardHelpOptions = true,
    resourceBundle = "dev.latchkey.server.build",
    version = "Latchkey ${bundle:release}",
    abbreviateSynopsis = true,
    sortOptions = false,
    usageHelpWidth = 100,
    footer = {
      "%nExamples:",
      "  latchkey-server -m 1024",
      "  latchkey-server @/etc/memcached.conf",
      "  latchkey-server -l 0.0.0.0 --auth-file users --store redis://localhost:6379"
    })
final class CommandLineFlags {
  private static final Pattern SIZE = Pattern.compile("(\\d{1,10})\\s*(?:([kmg])(?:i?b)?)?");

  @Option(
      names = {"-p", "--port"},
      paramLabel = "PORT",
      description = "The TCP port, or 0 for any free one. Default: 11211.")
  Optional<Integer> port = Optional.empty();

  @Option(
      names = {"-l", "--listen"},
      paramLabel = "HOST",
      split = ",",
      description = "The addresses to listen on. Default: 127.0.0.1.")
  String[] hosts = {};

  @Option(
      names = {"-m", "--memory-limit"},
      paramLabel = "MB",
      description = "Megabytes for items. Default: 64.")
  Optional<String> memoryLimit = Optional.empty();

  @Option(
      names = {"-M", "--disable-evictions"},
      description = "Refuse writes when full, in place of evicting items.")
  boolean disableEvictions;

  @Option(
      names = {"-t", "--threads"},
      paramLabel = "COUNT",
      description = "The threads that serve sockets. Default: 4.")
  Optional<Integer> threads = Optional.empty();

  @Option(
      names = {"-c", "--conn-limit"},
      paramLabel = "COUNT",
      description = "The most clients at once. Default: 1024.")
  Optional<Integer> maxConnections = Optional.empty();

  @Option(
      names = {"-I", "--max-item-size"},
      paramLabel = "SIZE",
      description = "The largest value, in bytes or as 512k or 2m. Default: 1m.")
  Optional<String> maxItemSize = Optional.empty();

  @Option(
      names = "--store",
      paramLabel = "ADDRESS",
      description =
          "heap, or redis://host:port to act as one cache with other servers. Default: heap.")
  Optional<String> store = Optional.empty();

  @Option(
      names = "--namespace",
      paramLabel = "NAME",
      description = "Keeps this cache apart from others on the same Redis.")
  Optional<String> namespace = Optional.empty();

  @Option(
      names = {"-Y", "--auth-file"},
      paramLabel = "FILE",
      description = "Let in only the clients that send one of this file's user:password lines.")
  Optional<Path> authFile = Optional.empty();

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "Speak only TLS, with this PEM certificate chain.")
  Optional<Path> tlsCertificates = Optional.empty();

  @Option(
      names = "--tls-key",
      paramLabel = "FILE",
      description = "The certificate's private key, as PKCS #8 in PEM.")
  Optional<Path> tlsKey = Optional.empty();

  @Option(
      names = "--allow-unauthenticated-remote",
      description = "Listen beyond loopback without --auth-file, open to all who can connect.")
  boolean allowUnauthenticatedRemote;

  @Option(
      names = {"-A", "--enable-shutdown"},
      description = "Let the command balse stop every server on this store and namespace.")
  boolean enableShutdown;

  @Mixin final ProcessFlags process = new ProcessFlags();
  @Mixin final MemcachedFlags memcached = new MemcachedFlags();

  /** As with memcached, the last of two values for one flag counts. */
  ParseResult parse(String... arguments) {
    CommandLine command = new CommandLine(this).setOverwrittenOptionsAllowed(true);
    memcached.addTuningTo(command.getCommandSpec());
    Optional<String[]> expanded = LaunchPlan.flagsFromScript();
    return command.setExpandAtFiles(expanded.isEmpty()).parseArgs(expanded.orElse(arguments));
  }

  /** Returns none for a store elsewhere, whose size says nothing about the heap that is needed. */
  List<String> jvmOptions() {
    if (!store.orElse("heap").strip().equalsIgnoreCase("heap")) {
      return List.of();
    }
    long memory = memoryBytes().orElse(JavaHeap.DEFAULT_ITEM_MEMORY);
    long largest = maxItemBytes().orElse((long) JavaHeap.DEFAULT_MAX_ITEM_SIZE);
    return JavaHeap.holding(memory, largest).options();
  }

  ServerBuilder toBuilder() {
    ServerBuilder builder = MemcachedServer.builder();
    port.ifPresent(builder::port);
    if (hosts.length > 0) {
      builder.listen(hosts);
    }
    memoryBytes().ifPresent(builder::memoryLimit);
    threads.ifPresent(builder::threads);
    maxConnections.ifPresent(builder::maxConnections);
    maxItemBytes().ifPresent(builder::maxItemSize);
    store.ifPresent(builder::store);
    namespace.ifPresent(builder::namespace);
    authFile.ifPresent(builder::authFile);
    Optional<Path> certificates = tlsCertificates.or(memcached::tlsCertificates);
    Optional<Path> key = tlsKey.or(memcached::tlsKey);
    if (certificates.isPresent() != key.isPresent()) {
      throw new IllegalArgumentException("TLS needs both --tls-cert and --tls-key.");
    }
    key.ifPresent(file -> builder.tls(certificates.orElseThrow(), file));
    memcached.refuseUnsafe(authFile.isPresent(), key.isPresent());
    return builder
        .allowUnauthenticatedRemote(allowUnauthenticatedRemote)
        .disableEvictions(disableEvictions)
        .enableShutdown(enableShutdown);
  }

  private Optional<Long> memoryBytes() {
    return memoryLimit.map(size -> bytes("-m", size, 1 << 20));
  }

  private Optional<Long> maxItemBytes() {
    return maxItemSize.map(size -> bytes("-I", size, 1));
  }

  private static long bytes(String flag, String size, long unitIfNone) {
    Matcher parts = SIZE.matcher(size.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          flag + " takes a whole number, with k, m or g after it if you like, not '" + size + "'.");
    }
    String unit = parts.group(2);
    long factor = unit == null ? unitIfNone : 1024L << (10 * "kmg".indexOf(unit));
    return Math.min(Long.parseLong(parts.group(1)), Long.MAX_VALUE / factor) * factor;
  }
}
