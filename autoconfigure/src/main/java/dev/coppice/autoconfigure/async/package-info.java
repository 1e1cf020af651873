/** Runs Boot's {@code applicationTaskExecutor}, and so {@code @Async} methods, on the runtime. */
@NullMarked
package dev.coppice.autoconfigure.async;

import org.jspecify.annotations.NullMarked;
