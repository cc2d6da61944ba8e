package dev.latchkey.tck;

import javax.management.MBeanServerBuilder;
import javax.management.MBeanServerDelegate;

/** Gives the platform's MBean server the id that the TCK looks it up by. */
public final class NamedMBeanServerBuilder extends MBeanServerBuilder {
  @Override
  public MBeanServerDelegate newMBeanServerDelegate() {
    return new MBeanServerDelegate() {
      @Override
      public synchronized String getMBeanServerId() {
        return System.getProperty("org.jsr107.tck.management.agentId");
      }
    };
  }
}
