/** Makes each {@code @Scheduled} run a root scope. */
@NullMarked
package dev.coppice.autoconfigure.scheduling;

import org.jspecify.annotations.NullMarked;
