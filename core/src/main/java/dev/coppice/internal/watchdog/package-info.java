/** Watching the runtime from a platform thread, rescuing stalled workers, and saying what is wrong. Not API. */
@NullMarked
package dev.coppice.internal.watchdog;

import org.jspecify.annotations.NullMarked;
