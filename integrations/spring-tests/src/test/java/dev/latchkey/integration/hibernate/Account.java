package dev.latchkey.integration.hibernate;

import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.util.HashSet;
import java.util.Set;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;

/** A versioned entity with a cached collection and natural id. */
@Entity
@Cache(usage = READ_WRITE)
@NaturalIdCache
class Account {
  @Id long id;
  @Version int version;
  @NaturalId String number;
  long balance;

  @ElementCollection
  @Cache(usage = READ_WRITE)
  Set<String> tags = new HashSet<>();
}
