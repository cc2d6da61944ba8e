package dev.latchkey.benchmarks.shapes;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import dev.latchkey.benchmarks.contenders.Order;
import java.util.List;
import java.util.Map;

/** The list of shapes. One that is added here gets its row in every section, and its tests. */
public final class ValueShapes {
  public static final ValueShape<Order> ORDER =
      ValueShape.of(
          "order",
          "An order with a list and a map",
          Order::new,
          Order::copy,
          new TypeReference<Order>() {});

  public static final List<ValueShape<?>> ALL =
      List.of(
          ValueShape.of(
              "bean",
              "One bean with 9 fields",
              ArticleBean::new,
              ArticleBean::copy,
              new TypeReference<ArticleBean>() {}),
          ORDER,
          ValueShape.of(
              "beans",
              "A list of 50 beans",
              id -> ArticleBean.list(id, 50),
              ArticleBean::copyAll,
              new TypeReference<List<ArticleBean>>() {}),
          ValueShape.immutable(
              "immutable",
              "A record with 50 records, all immutable",
              ArticleRecord.Page::create,
              new TypeReference<ArticleRecord.Page>() {}),
          ValueShape.of(
              "maps",
              "Nested maps and lists, 13 maps",
              NestedMaps::create,
              NestedMaps::copy,
              new TypeReference<Map<String, Object>>() {}),
          ValueShape.of(
              "cycle",
              "A parent with 10 children that point back",
              ParentBean::new,
              ParentBean::copy,
              new TypeReference<ParentBean>() {}),
          ValueShape.of(
              "entities",
              "Entities with sets, dates and shared products",
              CustomerEntity::new,
              CustomerEntity::copy,
              new TypeReference<CustomerEntity>() {}),
          ValueShape.of(
              "json",
              "A Jackson tree of 20 objects",
              JsonDocuments::create,
              JsonNode::deepCopy,
              new TypeReference<JsonNode>() {}),
          ValueShape.of(
              "guava",
              "30 beans in Guava's immutable collections",
              GuavaCatalog::create,
              GuavaCatalog::copy,
              new TypeReference<GuavaCatalog>() {}),
          ValueShape.of(
              "kotlin",
              "30 beans in Kotlin's collections",
              KotlinCatalog::create,
              KotlinCatalog::copy,
              new TypeReference<KotlinCatalog>() {}),
          ValueShape.of(
              "arrays",
              "Arrays of primitives, strings and beans",
              ArrayBundle::new,
              ArrayBundle::copy,
              new TypeReference<ArrayBundle>() {}),
          ValueShape.of(
              "profile",
              "A record with a set of roles and a read-only list",
              ProfileRecord::create,
              ProfileRecord::copy,
              new TypeReference<ProfileRecord>() {}),
          ValueShape.of(
              "shipment",
              "A record with an EnumMap, a TreeSet and a deque",
              ShipmentRecord::create,
              ShipmentRecord::copy,
              new TypeReference<ShipmentRecord>() {}),
          ValueShape.of(
                  "groups",
                  "120 beans grouped in a map of 40 lists",
                  GroupedArticles::create,
                  GroupedArticles::copy,
                  new TypeReference<Map<Long, List<ArticleBean>>>() {})
              .withEntries(256),
          ValueShape.of(
                  "rows",
                  "200 rows of a query, as arrays",
                  QueryRows::create,
                  QueryRows::copy,
                  new TypeReference<QueryRows>() {})
              .withEntries(128),
          ValueShape.of(
                  "series",
                  "A sorted map of 500 records with arrays",
                  PriceSeries::create,
                  PriceSeries::copy,
                  new TypeReference<PriceSeries>() {})
              .withEntries(128),
          ValueShape.of(
                  "graph",
                  "300 stations that refer to one another",
                  TransitMap::create,
                  TransitMap::copy,
                  new TypeReference<TransitMap>() {})
              .withEntries(128),
          ValueShape.of(
                  "tree",
                  "A tree of 10,000 objects",
                  CategoryTree::create,
                  CategoryTree::copy,
                  new TypeReference<CategoryTree>() {})
              .withEntries(32));

  private ValueShapes() {}
}
