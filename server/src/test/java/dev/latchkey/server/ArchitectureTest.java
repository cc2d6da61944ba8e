package dev.latchkey.server;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses SERVER = new ClassFileImporter().importPath("target/classes");

  @Test
  void theServerUsesOnlyThePublicApi() {
    var allowed =
        resideInAnyPackage("dev.latchkey", "dev.latchkey.locking", "dev.latchkey..server..");

    noClasses()
        .should()
        .dependOnClassesThat(resideInAPackage("dev.latchkey..").and(not(allowed)))
        .check(SERVER);
  }

  @Test
  void packagesFormLayersAndTheProtocolKnowsNoSockets() {
    slices().matching("dev.latchkey.(**)").should().beFreeOfCycles().check(SERVER);
    noClasses()
        .that()
        .resideInAnyPackage("..item", "..command", "..protocol..", "..session")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.netty.channel..")
        .check(SERVER);
  }
}
