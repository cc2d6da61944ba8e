package dev.latchkey.internal.catalogue;

import static dev.latchkey.internal.catalogue.HibernateRules.HIBERNATE;
import static dev.latchkey.internal.catalogue.RuleTable.named;

/** The classes that Hibernate 6.6 and 7 put into their cache regions. */
final class HibernateEntryRules {
  private static final String DESCRIPTOR = HIBERNATE + "type.descriptor.";

  private HibernateEntryRules() {}

  static void addTo(RuleTable table) {
    table.allowWithin(
        named(
            HIBERNATE + "cache.",
            "internal.BasicCacheKeyImplementation internal.CacheKeyImplementation"
                + " internal.NaturalIdCacheKey internal.QueryResultsCacheImpl$CacheItem"
                + " spi.QueryKey spi.entry.CollectionCacheEntry spi.entry.StandardCacheEntryImpl"
                + " spi.support.AbstractReadWriteAccess$Item"
                + " spi.support.AbstractReadWriteAccess$SoftLockImpl"));
    table.allowWithin(
        named(
            HIBERNATE,
            "bytecode.enhance.spi.LazyPropertyInitializer type.AnyType$ObjectTypeCacheEntry"
                + " property.access.internal.PropertyAccessStrategyBackRefImpl"));
    allowPlainColumnTypes(table);
  }

  /**
   * The first release stored the types of a native query's columns by their fields. These have no
   * serialization hooks, and only convert between the JDK's values. Left out are those that
   * deserialize, load a class, or call a converter or mapper that forged fields could choose.
   */
  private static void allowPlainColumnTypes(RuleTable table) {
    table.allowWithin(
        named(
            HIBERNATE,
            "internal.util.compare.CalendarComparator internal.util.compare.ComparableComparator"
                + " internal.util.compare.RowVersionComparator"
                + " sql.results.jdbc.internal.CachedJdbcValuesMetadata type.BasicType"
                + " type.descriptor.jdbc.JdbcType"
                + " type.JavaObjectType type.NullType type.descriptor.java.ImmutableMutabilityPlan"
                + " type.internal.BasicTypeImpl type.internal.ImmutableNamedBasicTypeImpl"
                + " type.internal.NamedBasicTypeImpl"));
    for (String type :
        named(
            DESCRIPTOR + "java.",
            "BigDecimal BigInteger Blob Boolean Byte ByteArray Calendar CalendarDate CalendarTime"
                + " Character CharacterArray Clob Currency Date Double Duration Float InetAddress"
                + " Instant Integer JdbcDate JdbcTime JdbcTimestamp LocalDate LocalDateTime"
                + " LocalTime Locale Long NClob Object OffsetDateTime OffsetTime PrimitiveByteArray"
                + " PrimitiveCharacterArray Short String TimeZone UUID Url Year ZoneId ZoneOffset"
                + " ZonedDateTime")) {
      table.allowWithin(type + "JavaType");
    }
    for (String type :
        named(
            DESCRIPTOR + "jdbc.",
            "BigInt Binary Blob Boolean Char Clob Date Decimal Double Duration Float Instant"
                + " InstantAsTimestamp InstantAsTimestampWithTimeZone Integer LocalDate"
                + " LocalDateTime LocalTime LongNVarchar LongVarbinary LongVarchar NChar NClob"
                + " NVarchar Null Numeric Object ObjectNullAsBinaryType ObjectNullAsNullType"
                + " ObjectNullResolving OffsetDateTime OffsetTime Real RowId SmallInt Time"
                + " TimeAsTimestampWithTimeZone TimeUtcAsJdbcTime TimeUtcAsOffsetTime"
                + " TimeWithTimeZone Timestamp TimestampUtcAsInstant TimestampUtcAsJdbcTimestamp"
                + " TimestampUtcAsOffsetDateTime TimestampWithTimeZone TinyInt TinyIntAsSmallInt"
                + " UUID UuidAsBinary Varbinary Varchar VarcharUUID ZonedDateTime")) {
      table.allowWithin(type + "JdbcType");
    }
    table.allowWithin(
        named(
            DESCRIPTOR + "jdbc.internal.JdbcLiteralFormatter",
            "Binary Boolean CharacterData NumericData Temporal UUIDData"));
  }
}
