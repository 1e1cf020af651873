/** What differs between databases and their drivers. */
@NullMarked
package dev.coppice.autoconfigure.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
