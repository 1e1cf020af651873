/** Applies {@code @Limited}. */
@NullMarked
package dev.coppice.autoconfigure.limited;

import org.jspecify.annotations.NullMarked;
