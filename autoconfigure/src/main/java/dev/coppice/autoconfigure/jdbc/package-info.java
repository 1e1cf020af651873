/** Cancels JDBC work on the server, and keeps interrupts away from it. */
@NullMarked
package dev.coppice.autoconfigure.jdbc;

import org.jspecify.annotations.NullMarked;
