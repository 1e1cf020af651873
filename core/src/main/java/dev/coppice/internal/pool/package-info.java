/** Bounds: thread pools, limits, and the executors and batches on top of them. Not API. */
@NullMarked
package dev.coppice.internal.pool;

import org.jspecify.annotations.NullMarked;
