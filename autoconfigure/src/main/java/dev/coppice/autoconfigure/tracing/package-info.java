/** Makes tasks spans, and long waits at gates their events. */
@NullMarked
package dev.coppice.autoconfigure.tracing;

import org.jspecify.annotations.NullMarked;
