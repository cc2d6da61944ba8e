package dev.latchkey.spring;

import java.util.Set;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Sanitizer;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Adds Actuator's {@code latchkey} endpoint, once the application exposes it. */
@AutoConfiguration(after = LatchkeyAutoConfiguration.class)
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnSingleCandidate(LatchkeyCacheManager.class)
public final class LatchkeyEndpointAutoConfiguration {
  LatchkeyEndpointAutoConfiguration() {}

  @Bean
  @ConditionalOnAvailableEndpoint
  LatchkeyEndpoint latchkeyEndpoint(
      LatchkeyCacheManager caches,
      Environment environment,
      ObjectProvider<SanitizingFunction> sanitizers) {
    Binder binder = Binder.get(environment);
    return new LatchkeyEndpoint(
        caches,
        binder.bind("management.endpoint.latchkey.show-keys", Show.class).orElse(Show.NEVER),
        binder
            .bind("management.endpoint.latchkey.roles", Bindable.setOf(String.class))
            .orElseGet(Set::of),
        new Sanitizer(sanitizers.orderedStream().toList()));
  }
}
