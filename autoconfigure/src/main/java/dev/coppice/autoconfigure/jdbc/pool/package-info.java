/** Borrowing from a pool: its gate, its loans, and the wait for a connection. */
@NullMarked
package dev.coppice.autoconfigure.jdbc.pool;

import org.jspecify.annotations.NullMarked;
