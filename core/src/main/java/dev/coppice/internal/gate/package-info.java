/** Permits, waiters and the fair queue: the one mechanism behind every bound. Not API. */
@NullMarked
package dev.coppice.internal.gate;

import org.jspecify.annotations.NullMarked;
