/** The Latchkey JCache provider. */
@SuppressWarnings("module") // Those that the copier is exported to are built after this module.
module dev.latchkey {
  requires transitive dev.latchkey.locking;
  requires java.management;
  requires jdk.management; // Without it, the collectors report nothing.
  requires jdk.unsupported;
  requires static com.google.errorprone.annotations;
  requires static java.naming; // Hibernate's SessionFactory extends a type of it.
  requires static org.hibernate.orm.core;
  requires static org.hibernate.orm.jcache;
  requires static org.jspecify;

  exports dev.latchkey;
  exports dev.latchkey.store;
  exports dev.latchkey.internal.catalogue to
      dev.latchkey.cdi,
      dev.latchkey.redis;
  exports dev.latchkey.internal.classmodel to
      dev.latchkey.cdi,
      dev.latchkey.redis;
  exports dev.latchkey.internal.copy to
      dev.latchkey.cdi,
      dev.latchkey.redis;
  exports dev.latchkey.internal.cache to
      dev.latchkey.cdi,
      dev.latchkey.spring;
  exports dev.latchkey.internal.methodlock to
      dev.latchkey.cdi,
      dev.latchkey.spring;
  exports dev.latchkey.internal.concurrent to
      dev.latchkey.redis,
      dev.latchkey.spring;
  // No "provides" for Hibernate's services: the module would then not resolve without Hibernate.
  exports dev.latchkey.internal.hibernate to
      org.hibernate.orm.core;

  uses dev.latchkey.TypeRules;
  uses dev.latchkey.internal.cache.FrameworkSupport;
  uses dev.latchkey.store.StoreProvider;

  provides dev.latchkey.internal.cache.FrameworkSupport with
      dev.latchkey.internal.hibernate.HibernateSupport;
  provides javax.cache.spi.CachingProvider with
      dev.latchkey.LatchkeyCachingProvider;
}
