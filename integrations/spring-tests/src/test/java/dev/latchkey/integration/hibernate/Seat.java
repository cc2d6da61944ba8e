package dev.latchkey.integration.hibernate;

import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import org.hibernate.annotations.Cache;

/** An entity without a version, whose id is a record that is not {@code Serializable}. */
@Entity
@Cache(usage = READ_WRITE)
class Seat {
  @Embeddable
  record Place(String hall, long number) {}

  @EmbeddedId Place place;
  String guest;
}
