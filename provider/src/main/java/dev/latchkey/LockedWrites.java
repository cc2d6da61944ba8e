package dev.latchkey;

/** What happens to a change that meets a lock whose handle it does not have. */
public enum LockedWrites {
  /** The change throws {@link dev.latchkey.locking.EntryLockedException}. */
  REFUSE,
  /** The change succeeds and ends the lock, so the holder's late write fails. */
  BREAK_LOCK
}
