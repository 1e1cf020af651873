/** What a JDBC call that may block has in common with a wait for a pool: its time limits, and how it is ended. */
@NullMarked
package dev.coppice.autoconfigure.jdbc.call;

import org.jspecify.annotations.NullMarked;
