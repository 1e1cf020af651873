/** The {@code coppice.*} properties: their classes, what Coppice adds to Boot's binding, and reports of mistakes. */
@NullMarked
package dev.coppice.autoconfigure.settings;

import org.jspecify.annotations.NullMarked;
