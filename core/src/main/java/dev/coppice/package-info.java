/** Task trees, limits and pools. Start at {@link dev.coppice.TaskRuntime}; only Coppice implements the interfaces. */
@NullMarked
package dev.coppice;

import org.jspecify.annotations.NullMarked;
