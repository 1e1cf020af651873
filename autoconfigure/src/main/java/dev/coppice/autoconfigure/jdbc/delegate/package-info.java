/** The many methods of JDBC that only pass a call on, as default methods, so that a guard need not repeat them. */
@NullMarked
package dev.coppice.autoconfigure.jdbc.delegate;

import org.jspecify.annotations.NullMarked;
