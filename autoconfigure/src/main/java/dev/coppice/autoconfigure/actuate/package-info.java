/** The {@code runtime} endpoint, its console, and the health indicator. */
@NullMarked
package dev.coppice.autoconfigure.actuate;

import org.jspecify.annotations.NullMarked;
