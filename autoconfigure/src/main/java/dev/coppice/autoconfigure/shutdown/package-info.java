/** Fits the closing of the context into the shutdown budget. */
@NullMarked
package dev.coppice.autoconfigure.shutdown;

import org.jspecify.annotations.NullMarked;
