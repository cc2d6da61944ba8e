/**
 * The store contract suite: one set of tests that every store passes. It uses the public API only,
 * and ships in the provider's test-jar. Start at {@link dev.latchkey.contract.StoreContract}.
 */
package dev.latchkey.contract;
