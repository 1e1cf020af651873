/** Cancels JDBC work with {@code Statement.cancel()}, and keeps interrupts away from it. */
@NullMarked
package dev.coppice.autoconfigure.jdbc;

import org.jspecify.annotations.NullMarked;
