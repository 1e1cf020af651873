/** Gives Boot's test slices a runtime. */
@NullMarked
package dev.coppice.autoconfigure.slices;

import org.jspecify.annotations.NullMarked;
