/** The {@code coppice.*} meters. */
@NullMarked
package dev.coppice.autoconfigure.metrics;

import org.jspecify.annotations.NullMarked;
