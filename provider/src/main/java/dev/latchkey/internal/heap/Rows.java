package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.SegmentTags.Link;
import dev.latchkey.store.Expiry;
import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Entries as the rows of parallel arrays. A row in use is <b>present</b> while it has a value, and
 * <b>empty</b> while only a lock or hold keeps it.
 *
 * <p><b>Why columns.</b> A lookup in a large cache is mostly waiting for memory. With an object for
 * each entry it waits for the table and then for that object, of which it needs a quarter. Here it
 * fetches the key's bits and the value at once, from columns that have nothing else, and so stay in
 * the processor's cache for longer. The values also lie on few of the cards that a put makes the
 * collector scan, and a new entry needs no object. The price is that neighbours share cache lines,
 * and that growing copies every column.
 */
abstract class Rows<K, V> extends LatchedRows {
  private static final VarHandle OBJECTS = MethodHandles.arrayElementVarHandle(Object[].class);
  private static final VarHandle CLAIMS =
      ConstantBootstraps.fieldVarHandle(
          MethodHandles.lookup(), "claims", VarHandle.class, Rows.class, RowClaims[].class);

  final Columns columns;
  final Alarms alarms;
  final @Nullable Object[] values;

  /**
   * When the value expires, which means nothing without one. It is written after the value and read
   * before it, so that no value is seen with a later deadline.
   */
  final long @Nullable [] deadlines;

  /** The time past which reads cannot move the deadline. */
  final long @Nullable [] ceilings;

  /** See {@link NextReload}. */
  final long @Nullable [] nextReloads;

  /** One for each tag. Guarded by the segment's lock, and replaced as a whole. */
  final Link @Nullable [] @Nullable [] links;

  private final long[] keyBits;

  /** Null until a key does not fit its bits. */
  private @Nullable Object @Nullable [] keys;

  /** Null until a row is claimed. Whoever has that row's latch afterwards sees the column. */
  private @Nullable RowClaims<K, V> @Nullable [] claims;

  Rows(int capacity, Columns columns) {
    super(capacity);
    this.columns = columns;
    alarms = new Alarms(capacity);
    values = new Object[capacity];
    keyBits = new long[capacity];
    deadlines = columns.timed() ? new long[capacity] : null;
    ceilings = columns.timed() && columns.capped() ? new long[capacity] : null;
    nextReloads = columns.refreshing() ? new long[capacity] : null;
    links = columns.tagged() ? new Link[capacity][] : null;
  }

  /** Adds the columns that those rows have needed so far, before any is latched to be copied. */
  final void addColumnsOf(Rows<K, V> source) {
    if (source.keys != null) {
      keysColumn();
    }
    if (source.claims != null) {
      claimsColumn();
    }
  }

  /** Returns the key, unless its bits hold it whole. */
  @SuppressWarnings("unchecked") // The column has only the store's keys.
  final @Nullable K keyObject(int row) {
    @Nullable Object[] column = keys;
    return column == null ? null : (K) column[row];
  }

  /** Reads the same for a caller that checks afterwards that the row has kept its place. */
  @SuppressWarnings("unchecked")
  final @Nullable K acquireKeyObject(int row) {
    @Nullable Object[] column = keys;
    return column == null ? null : (K) OBJECTS.getAcquire(column, row);
  }

  final long acquireKeyBits(int row) {
    return (long) LONGS.getAcquire(keyBits, row);
  }

  /** Returns a key that outlasts the call which found the row with that one, or null if it left. */
  final @Nullable K keyToKeep(int row, K callersKey) {
    return KeyBits.areWhole(callersKey) ? callersKey : keyObject(row);
  }

  final long keyBits(int row) {
    return keyBits[row];
  }

  @Override
  public final int keyHash(int row) {
    return KeyBits.hash(keyBits[row]);
  }

  /** Reads the value for a caller without the latch. */
  @SuppressWarnings("unchecked") // The column has only the store's values.
  final @Nullable V value(int row) {
    return (V) OBJECTS.getAcquire(values, row);
  }

  /** Reads it for the holder of the latch, who need not wait for its own stores. */
  @SuppressWarnings("unchecked")
  final @Nullable V latchedValue(int row) {
    return (V) values[row];
  }

  final boolean hasValue(int row) {
    return values[row] != null;
  }

  final long deadline(int row) {
    return deadlines == null ? Expiry.NEVER : (long) LONGS.getAcquire(deadlines, row);
  }

  /** Returns the deadline that a write in place has left, or never if another has followed. */
  final long deadlineOf(int row, long version) {
    long deadline = deadline(row);
    return deadline == Expiry.NEVER || word(row) == version ? deadline : Expiry.NEVER;
  }

  /** Returns the deadline that an access with that lifetime would give the row. */
  final long deadlineAfterAccess(int row, long now, long lifetime) {
    return Math.min(Expiry.deadline(now, lifetime), ceiling(row));
  }

  final long nextReload(int row) {
    return nextReloads == null ? Expiry.NEVER : (long) LONGS.getAcquire(nextReloads, row);
  }

  final void setNextReload(int row, long nextReload) {
    if (nextReloads != null) {
      nextReloads[row] = nextReload;
    }
  }

  final Link[] links(int row) {
    Link[] own = links == null ? null : links[row];
    return own == null ? SegmentTags.NO_TAGS : own;
  }

  /** Whoever sees the value sees it whole, and sees the latch. */
  final void setValue(int row, V value) {
    OBJECTS.setVolatile(values, row, value);
  }

  /** Stores a value together with its times. It throws nothing once the value is there. */
  final void set(int row, V value, long deadline, long ceiling) {
    setValue(row, value);
    if (ceilings != null) {
      ceilings[row] = ceiling;
    }
    if (deadlines != null) {
      try {
        LONGS.setVolatile(deadlines, row, deadline);
      } catch (StackOverflowError | OutOfMemoryError e) {
        deadlines[row] = deadline; // Throwing that was fence enough.
      }
    }
  }

  /** Does the same for a row that no lookup can find yet, and so needs no fence. */
  final void setUnseen(int row, @Nullable Object value, long deadline, long ceiling) {
    values[row] = value;
    if (deadlines != null) {
      deadlines[row] = deadline;
    }
    if (ceilings != null) {
      ceilings[row] = ceiling;
    }
  }

  /** Returns whether the row seems to have an entry that nobody is changing or claims. */
  final boolean isFree(int row) {
    return hasValue(row) && claims(row) == null && words[2 * row] > 0;
  }

  /** A value that has expired under a hold is still here, but no call may see it. */
  final boolean isPresent(int row, long now) {
    return hasValue(row) && (deadline(row) > now || lease(row) != null);
  }

  final @Nullable RowClaims<K, V> claims(int row) {
    @Nullable RowClaims<K, V>[] column = claims;
    return column == null ? null : column[row];
  }

  /** Returns the column of claims, which any thread may be the first to need. */
  @SuppressWarnings("unchecked") // An array of nulls has any type.
  final @Nullable RowClaims<K, V>[] claimsColumn() {
    var column = (RowClaims<?, ?>[]) CLAIMS.getAcquire(this);
    if (column == null) {
      CLAIMS.compareAndSet(this, (RowClaims<?, ?>[]) null, new RowClaims<?, ?>[capacity()]);
      column = (RowClaims<?, ?>[]) CLAIMS.getVolatile(this);
    }
    return (RowClaims<K, V>[]) column;
  }

  /** Returns whether a lock or hold keeps the row from being evicted or taken out of use. */
  final boolean isPinned(int row) {
    RowClaims<K, V> own = claims(row);
    return own != null && (own.lease != null || own.hold != null);
  }

  final @Nullable Lease<K> lease(int row) {
    RowClaims<K, V> own = claims(row);
    return own == null ? null : own.lease;
  }

  final @Nullable Lease<K> leaseWith(int row, long token) {
    Lease<K> lease = lease(row);
    return lease != null && lease.token == token ? lease : null;
  }

  final @Nullable HeapHold<K, V> hold(int row) {
    RowClaims<K, V> own = claims(row);
    return own == null ? null : own.hold;
  }

  final RowClaims<K, V> ensureClaims(int row) {
    RowClaims<K, V> own = claims(row);
    if (own == null) {
      own = new RowClaims<>();
      claimsColumn()[row] = own;
    }
    return own;
  }

  /**
   * Sets the alarm for the ends of the row's value and lease, unless they are no later than that.
   */
  final void setAlarm(int row, long after) {
    if (hasValue(row) && deadline(row) > after) {
      alarms.set(row, deadline(row));
    }
    if (leaseEnd(row) > after) {
      alarms.set(row, leaseEnd(row));
    }
  }

  /** Returns whether the row's value or lease has ended by then. */
  final boolean isDue(int row, long now) {
    return (hasValue(row) && deadline(row) <= now) || leaseEnd(row) <= now;
  }

  /** Makes a row that is not in use an empty, latched one. */
  final void begin(int row, @Nullable K keyObject, long bits, int keyWeight) {
    keyBits[row] = bits;
    if (keyObject != null) {
      keysColumn()[row] = keyObject;
    }
    beginWords(row, keyWeight);
  }

  /** Takes an empty, latched row out of use. */
  final void end(int row) {
    endWords(row);
    if (keys != null) {
      keys[row] = null;
    }
  }

  /** Makes a row that is not in use an unlatched copy of a latched one. */
  final void copy(int row, Rows<K, V> source, int sourceRow) {
    keyBits[row] = source.keyBits[sourceRow];
    if (source.keys != null) {
      keysColumn()[row] = source.keys[sourceRow];
    }
    if (source.claims(sourceRow) != null) {
      claimsColumn()[row] = source.claims(sourceRow);
    }
    setUnseen(row, source.values[sourceRow], source.deadline(sourceRow), source.ceiling(sourceRow));
    setNextReload(row, source.nextReload(sourceRow));
    if (links != null) {
      links[row] = source.links(sourceRow);
    }
    copyWords(row, source, sourceRow);
    if (!hasValue(row)) {
      setOrder(row, 0); // An error may have come between its value's end and the policy's.
    }
  }

  private @Nullable Object[] keysColumn() {
    if (keys == null) {
      keys = new Object[capacity()];
    }
    return keys;
  }

  /** A lease that began in place has no alarm until the segment takes it over. */
  private long leaseEnd(int row) {
    Lease<K> lease = lease(row);
    return lease != null && lease.inSegment ? lease.endsAt() : Expiry.NEVER;
  }

  private long ceiling(int row) {
    return ceilings == null ? Expiry.NEVER : (long) LONGS.getOpaque(ceilings, row);
  }
}
