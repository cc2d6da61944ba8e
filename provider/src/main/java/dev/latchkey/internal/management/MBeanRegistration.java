package dev.latchkey.internal.management;

import dev.latchkey.LatchkeyStoreMXBean;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.regex.Pattern;
import javax.cache.CacheException;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/**
 * One bean's presence in the platform MBean server.
 *
 * <p>Tools look for JCache's beans under the manager's URI with dots for its punctuation, and under
 * the cache's plain name. A name that cannot stand plain is quoted rather than dotted, which keeps
 * {@code user:id} apart from {@code user.id}. Managers that differ only in class loader would still
 * collide, so the later ones get an {@code instance} number.
 */
public final class MBeanRegistration<T> {
  private static final Pattern PUNCTUATION = Pattern.compile("[:=,*?\"\n]");

  private final String domainAndType;
  private final URI managerUri;
  private final @Nullable String cacheName;
  private final T bean;
  private final Class<T> type;
  private @Nullable ObjectName registeredAs;

  MBeanRegistration(
      String domainAndType, URI managerUri, @Nullable String cacheName, T bean, Class<T> type) {
    this.domainAndType = domainAndType;
    this.managerUri = managerUri;
    this.cacheName = cacheName;
    this.bean = bean;
    this.type = type;
  }

  /** Returns the entry of a manager's store, which is not registered yet. */
  public static MBeanRegistration<?> ofStore(URI managerUri, LatchkeyStoreMXBean status) {
    return new MBeanRegistration<>(
        "dev.latchkey:type=Store",
        managerUri,
        /* cacheName= */ null,
        status,
        LatchkeyStoreMXBean.class);
  }

  /** Registers or unregisters the bean, unless that is so already. */
  public void setRegistered(boolean wanted) {
    try {
      if (wanted && registeredAs == null) {
        registeredAs = register();
      } else if (!wanted && registeredAs != null) {
        ObjectName name = registeredAs;
        registeredAs = null;
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
      }
    } catch (InstanceNotFoundException ignored) {
      // Somebody else has unregistered it.
    } catch (JMException e) {
      throw new CacheException("JMX refused " + baseName(), e);
    }
  }

  private String baseName() {
    String manager =
        domainAndType
            + ",CacheManager="
            + PUNCTUATION.matcher(managerUri.toString()).replaceAll(".");
    if (cacheName == null) {
      return manager;
    }
    boolean plain = !cacheName.isEmpty() && !PUNCTUATION.matcher(cacheName).find();
    return manager + ",Cache=" + (plain ? cacheName : ObjectName.quote(cacheName));
  }

  private ObjectName register() throws JMException {
    String base = baseName();
    for (int instance = 1; ; instance++) {
      ObjectName name = new ObjectName(instance == 1 ? base : base + ",instance=" + instance);
      try {
        ManagementFactory.getPlatformMBeanServer()
            .registerMBean(new StandardMBean(bean, type, true), name);
        return name;
      } catch (InstanceAlreadyExistsException taken) {
        // Try the next number.
      }
    }
  }
}
