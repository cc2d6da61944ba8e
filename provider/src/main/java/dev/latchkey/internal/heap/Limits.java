package dev.latchkey.internal.heap;

import dev.latchkey.internal.heap.budget.BudgetAccount;
import org.jspecify.annotations.Nullable;

/**
 * A store's limits in entries and in bytes, each as an account that its segments draw on.
 *
 * @param memory null if the entries' bytes count against no budget
 * @param evicts whether there is any limit
 */
record Limits(BudgetAccount entries, @Nullable BudgetAccount memory, boolean evicts) {}
