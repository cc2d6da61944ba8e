package dev.latchkey.integration;

import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/**
 * Keeps ShedLock and Spring Integration, which all tests have on their class path, out of the
 * applications that do not ask for them.
 */
public final class LockLibrariesFilter implements AutoConfigurationImportFilter, EnvironmentAware {
  public static final String WANTED = "test.lock-libraries";

  private boolean wanted;

  @Override
  public void setEnvironment(Environment environment) {
    wanted = environment.containsProperty(WANTED);
  }

  @Override
  public boolean[] match(String[] classNames, AutoConfigurationMetadata metadata) {
    boolean[] kept = new boolean[classNames.length];
    for (int i = 0; i < kept.length; i++) {
      kept[i] =
          wanted
              || !String.valueOf(classNames[i])
                  .matches(".*\\.(Integration|LockLibraries)AutoConfiguration");
    }
    return kept;
  }
}
