/** The {@code runtimetuning} endpoint, which changes settings and cancels trees while the application runs. */
@NullMarked
package dev.coppice.autoconfigure.tuning;

import org.jspecify.annotations.NullMarked;
