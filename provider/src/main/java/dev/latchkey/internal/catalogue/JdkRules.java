package dev.latchkey.internal.catalogue;

import java.lang.reflect.Modifier;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;

/** The JDK's classes that stored bytes may name, and its keys that are not plain scalars. */
@SuppressWarnings("JavaUtilDate")
final class JdkRules {
  private static final Set<String> COLLECTION_PACKAGES =
      Set.of("java.util", "java.util.concurrent");

  private static final ClassPatterns JDK_VALUES =
      new ClassPatterns(
          "java.io.File",
          "java.lang.Object",
          "java.lang.StackTraceElement",
          "java.lang.String",
          "java.lang.StringBuffer",
          "java.lang.StringBuilder",
          "java.lang.invoke.SerializedLambda",
          "java.math",
          "java.net.Inet4Address",
          "java.net.Inet6Address",
          "java.net.InetAddress",
          "java.net.InetSocketAddress",
          "java.net.URL",
          "java.time.chrono",
          "java.time.temporal",
          "java.util.BitSet",
          "java.util.EnumSet",
          "java.util.GregorianCalendar",
          "java.util.Random",
          "java.util.SimpleTimeZone",
          "java.util.concurrent.atomic",
          "java.util.concurrent.locks",
          "java.util.regex.Pattern",
          "sun.util.calendar.ZoneInfo");

  private JdkRules() {}

  static void addTo(RuleTable table) {
    table.serializationProxies("java.time.Ser", "java.util.CollSer");
    // An empty one has no parts, and so is serialized: nothing else would tell the type of its
    // keys.
    table
        .classes("java.util.EnumMap")
        .abbreviateAs(form("jdk.enum-map", FormParts::pairs, JdkRules::enumMap));
    table
        .classes("java.util.GregorianCalendar")
        .keyAs(form("jdk.calendar", JdkRules::calendarParts, JdkRules::calendar));
    table
        .classes("sun.util.calendar.ZoneInfo")
        .keyAs(form("jdk.zone", JdkRules::zoneParts, id -> TimeZone.getTimeZone((String) id[0])));
    table
        .classes("java.net.Inet4Address", "java.net.Inet6Address")
        .keyAs(
            form(
                "jdk.address",
                address -> new Object[] {((InetAddress) address).getAddress()},
                JdkRules::address));
  }

  static boolean isData(Class<?> type) {
    if (!Library.isJdk(type)) {
      return false;
    }
    boolean collection =
        Collection.class.isAssignableFrom(type)
            || Map.class.isAssignableFrom(type)
            || Comparator.class.isAssignableFrom(type);
    return (collection && COLLECTION_PACKAGES.contains(type.getPackageName()))
        || (Throwable.class.isAssignableFrom(type) && type.getName().startsWith("java."))
        || type.isEnum()
        || Modifier.isAbstract(type.getModifiers())
        || JDK_VALUES.covers(type);
  }

  private static LibraryForm form(
      String name, TypeRule.Derivation<Object[]> parts, LibraryForm.Maker maker) {
    return new LibraryForm(name, library -> new LibraryForm.Bound(parts, maker));
  }

  @SuppressWarnings({"rawtypes", "unchecked"}) // The map checks the class of each key.
  private static Object enumMap(Object[] parts) {
    Map<Object, Object> map = new EnumMap(((Enum<?>) parts[0]).getDeclaringClass());
    for (int i = 0; i < parts.length; i += 2) {
      map.put(parts[i], parts[i + 1]);
    }
    return map;
  }

  private static Object[] calendarParts(Object key) {
    var calendar = (GregorianCalendar) ((GregorianCalendar) key).clone(); // Reading completes it.
    return new Object[] {
      calendar.getTimeZone(),
      calendar.getGregorianChange().getTime(),
      calendar.isLenient(),
      calendar.getFirstDayOfWeek(),
      calendar.getMinimalDaysInFirstWeek(),
      calendar.getTimeInMillis()
    };
  }

  private static Object calendar(Object[] parts) {
    var calendar = new GregorianCalendar((TimeZone) parts[0], Locale.ROOT);
    calendar.setGregorianChange(new Date((Long) parts[1]));
    calendar.setLenient((Boolean) parts[2]);
    calendar.setFirstDayOfWeek((Integer) parts[3]);
    calendar.setMinimalDaysInFirstWeek((Integer) parts[4]);
    calendar.setTimeInMillis((Long) parts[5]);
    return calendar;
  }

  private static Object[] zoneParts(Object key) {
    String id = ((TimeZone) key).getID();
    if (!TimeZone.getTimeZone(id).equals(key)) {
      throw new RuleRefusal("it holds a TimeZone that its id does not restore. Use a ZoneId");
    }
    return new Object[] {id};
  }

  private static Object address(Object[] parts) {
    try {
      return InetAddress.getByAddress((byte[]) parts[0]);
    } catch (UnknownHostException wrongLength) {
      throw RuleRefusal.corrupt();
    }
  }
}
