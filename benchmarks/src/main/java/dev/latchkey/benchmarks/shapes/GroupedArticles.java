package dev.latchkey.benchmarks.shapes;

import static java.util.stream.Collectors.groupingBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What {@code groupingBy} gives: 120 beans in 40 lists, under keys that are numbers. */
final class GroupedArticles {
  private GroupedArticles() {}

  static Map<Long, List<ArticleBean>> create(long id) {
    return ArticleBean.list(id, 120).stream().collect(groupingBy(bean -> bean.id % 40));
  }

  static Map<Long, List<ArticleBean>> copy(Map<Long, List<ArticleBean>> groups) {
    Map<Long, List<ArticleBean>> copy = new HashMap<>(2 * groups.size());
    groups.forEach((key, beans) -> copy.put(key, ArticleBean.copyAll(beans)));
    return copy;
  }
}
