package dev.latchkey.internal.heap.eviction;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Entries in their order of arrival. The ends are not linked to each other, so adding touches no
 * old entry, and storing null costs no collector's barrier.
 */
final class Window {
  private @Nullable Resident oldest;
  private @Nullable Resident newest;
  private int size;

  int size() {
    return size;
  }

  /** The window must not be empty. */
  Resident oldest() {
    return requireNonNull(oldest);
  }

  void add(Resident entry) {
    insert(newest, entry, null);
  }

  /** Sends an entry to the back, but leaves the newest the newest. It must be another. */
  void requeue(Resident entry) {
    remove(entry);
    insert(requireNonNull(newest).previous, entry, newest);
  }

  void remove(Resident entry) {
    join(entry.previous, entry.next);
    entry.leave();
    size--;
  }

  void replace(Resident old, Resident fresh) {
    insert(old, fresh, old.next);
    remove(old);
  }

  private void insert(@Nullable Resident previous, Resident entry, @Nullable Resident next) {
    join(previous, entry);
    join(entry, next);
    entry.setPlace(Resident.WINDOW);
    size++;
  }

  /** Makes two entries neighbours. Null stands for an end. */
  private void join(@Nullable Resident previous, @Nullable Resident next) {
    if (previous == null) {
      oldest = next;
    } else {
      previous.next = next;
    }
    if (next == null) {
      newest = previous;
    } else {
      next.previous = previous;
    }
  }
}
