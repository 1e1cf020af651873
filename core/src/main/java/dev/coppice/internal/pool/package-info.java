/** The blocking and compute pools, and the executors. Not API. */
@NullMarked
package dev.coppice.internal.pool;

import org.jspecify.annotations.NullMarked;
