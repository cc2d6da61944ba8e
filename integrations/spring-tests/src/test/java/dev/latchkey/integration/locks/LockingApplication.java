package dev.latchkey.integration.locks;

import dev.latchkey.spring.CacheLockAutoConfiguration;
import dev.latchkey.spring.LatchkeyAutoConfiguration;
import dev.latchkey.spring.LockLibrariesAutoConfiguration;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;

/** Only the auto-configuration that locks need, which starts much faster than all of it. */
@Retention(RetentionPolicy.RUNTIME)
@ImportAutoConfiguration({
  AopAutoConfiguration.class,
  LatchkeyAutoConfiguration.class,
  CacheLockAutoConfiguration.class,
  LockLibrariesAutoConfiguration.class
})
@interface LockingApplication {}
