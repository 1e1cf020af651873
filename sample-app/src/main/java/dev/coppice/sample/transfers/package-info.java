/** Transactions that a cancellation rolls back, and a supervised service that checks them. */
@NullMarked
package dev.coppice.sample.transfers;

import org.jspecify.annotations.NullMarked;
