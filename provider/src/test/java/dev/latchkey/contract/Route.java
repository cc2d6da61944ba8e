package dev.latchkey.contract;

/** Configurations that send the same call down different paths, which must behave alike. */
enum Route {
  BY_VALUE,
  BY_REFERENCE,
  /** A writer makes every change hold its key. */
  WRITER,
  /** So does an expiry policy that has to be asked each time. */
  CUSTOM_EXPIRY
}
