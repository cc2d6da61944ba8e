package dev.latchkey;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the arrows that each package-info.java states. */
class ArchitectureTest {
  private static final JavaClasses PROVIDER =
      new ClassFileImporter()
          .importUrl(
              LatchkeyCachingProvider.class.getProtectionDomain().getCodeSource().getLocation());

  /** Each package and what it may use. The public API is {@code root} and {@code locking}. */
  private static final Map<String, String> ARROWS =
      Map.ofEntries(
          entry("root", "locking config manager methodlock"),
          entry("methodlock", "root locking store cache concurrent"),
          entry("config", "root store"),
          entry("manager", "root config cache heap near store management concurrent"),
          entry("near", "root store heap classmodel copy concurrent"),
          entry("cache", "root locking config store event feed management concurrent"),
          entry("hibernate", "root cache manager store concurrent org.hibernate.."),
          entry("event", "locking store concurrent"),
          entry("feed", "locking store event"),
          entry("management", "root locking store"),
          entry("store", "root locking"),
          entry(
              "heap",
              "root locking store concurrent classmodel copy size heap.budget heap.eviction heap.log"),
          entry("heap.log", "locking store concurrent heap.budget"),
          entry("heap.budget", "concurrent"),
          entry("heap.eviction", ""),
          entry("copy", "classmodel size"),
          entry("size", "classmodel"),
          entry("classmodel", "catalogue concurrent"),
          entry("catalogue", "root"),
          entry("concurrent", ""));

  static Set<String> packages() {
    return ARROWS.keySet();
  }

  @ParameterizedTest
  @MethodSource("packages")
  void aPackageUsesOnlyWhatItStates(String name) {
    String[] allowed =
        Stream.concat(
                Arrays.stream((name + " " + ARROWS.get(name)).split(" "))
                    .map(ArchitectureTest::qualified),
                Stream.of(
                    "",
                    "java..",
                    "javax..",
                    "sun.reflect",
                    "org.jspecify.annotations",
                    "com.google.errorprone.annotations.."))
            .toArray(String[]::new);

    classes()
        .that()
        .resideInAPackage(qualified(name))
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(allowed)
        .check(PROVIDER);
  }

  @Test
  void everyPackageHasItsArrows() {
    assertThat(PROVIDER.stream().map(JavaClass::getPackageName).distinct())
        .isSubsetOf(packages().stream().map(ArchitectureTest::qualified).toList());
  }

  /** A framework is reached by reflection, so the names in strings count too. */
  @Test
  void onlyTheHibernatePackageAndTheCatalogueNameAFramework() throws IOException {
    Pattern framework = Pattern.compile("(?i)hibernate|spring");
    for (JavaClass type : PROVIDER) {
      if (!type.getPackageName().matches(".*\\.(hibernate|catalogue)")) {
        try (InputStream in = type.getSource().orElseThrow().getUri().toURL().openStream()) {
          String constants = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
          assertThat(framework.matcher(constants).find() && !type.getName().equals("module-info"))
              .as("%s names one", type)
              .isFalse();
        }
      }
    }
  }

  @Test
  void nothingBelowTheProviderReachesBackToIt() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.latchkey")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(LatchkeyCachingProvider.class)
        .check(PROVIDER);
  }

  private static String qualified(String name) {
    return name.equals("root")
        ? "dev.latchkey"
        : switch (name) {
          case "store", "locking" -> "dev.latchkey." + name;
          case "org.hibernate.." -> name;
          default -> "dev.latchkey.internal." + name;
        };
  }
}
