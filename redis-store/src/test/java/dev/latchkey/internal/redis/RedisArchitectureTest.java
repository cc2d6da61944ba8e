package dev.latchkey.internal.redis;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.latchkey.internal.redis.client.RedisRequest;
import dev.latchkey.internal.redis.client.Resp;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Holds the arrows that each package-info.java states. */
class RedisArchitectureTest {
  private static final String ROOT = RedisStore.class.getPackageName();
  private static final JavaClasses STORE =
      new ClassFileImporter()
          .importUrl(RedisStore.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void packagesDependOnlyOnThoseBelowThem() {
    var layers = layeredArchitecture().consideringOnlyDependenciesInLayers();
    for (String name :
        List.of("claims", "changes", "memory", "near", "script", "client", "codec")) {
      layers = layers.layer(name).definedBy(ROOT + "." + name + "..");
    }
    layers
        .layer("store")
        .definedBy(ROOT)
        .layer("api")
        .definedBy("dev.latchkey.redis")
        .whereLayer("api")
        .mayOnlyAccessLayers("codec")
        .whereLayer("claims")
        .mayOnlyAccessLayers("script", "client")
        .whereLayer("changes")
        .mayOnlyAccessLayers("script", "client")
        .whereLayer("memory")
        .mayOnlyAccessLayers("script", "client")
        .whereLayer("near")
        .mayOnlyAccessLayers("script", "client")
        .whereLayer("script")
        .mayOnlyAccessLayers("client", "codec")
        .whereLayer("client")
        .mayNotAccessAnyLayer()
        .whereLayer("codec")
        .mayNotAccessAnyLayer()
        .ensureAllClassesAreContainedInArchitecture()
        .check(STORE);
  }

  @Test
  void onlyTheClientUsesJedisOrSockets() {
    noClasses()
        .that()
        .resideOutsideOfPackage(ROOT + ".client")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("redis\\.clients\\..*|javax?\\.net\\..*Socket.*")
        .check(STORE);
  }

  @Test
  void onlyScriptsMakeCommandsAndTakeRepliesApart() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ROOT + ".client", ROOT + ".script")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Resp.class, RedisRequest.class)
        .check(STORE);
  }
}
