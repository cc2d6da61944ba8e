package dev.latchkey.benchmarks.shapes;

import java.io.Serializable;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A small record, as a login gives it: a set of strings, and two beans in a read-only list. */
record ProfileRecord(String login, Set<String> roles, List<ArticleBean> favourites)
    implements Serializable {

  static ProfileRecord create(long id) {
    return new ProfileRecord(
        "user-" + id,
        new HashSet<>(List.of("reader", "buyer", "group-" + id)),
        Collections.unmodifiableList(ArticleBean.list(id, 2)));
  }

  ProfileRecord copy() {
    return new ProfileRecord(
        login, new HashSet<>(roles), Collections.unmodifiableList(ArticleBean.copyAll(favourites)));
  }
}
