/** The {@code coppice.*} properties: their binding, and the reports of mistakes in them. */
@NullMarked
package dev.coppice.autoconfigure.settings;

import org.jspecify.annotations.NullMarked;
