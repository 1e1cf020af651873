/** The connections, statements and results that an application gets in place of its driver's. */
@NullMarked
package dev.coppice.autoconfigure.jdbc.guard;

import org.jspecify.annotations.NullMarked;
