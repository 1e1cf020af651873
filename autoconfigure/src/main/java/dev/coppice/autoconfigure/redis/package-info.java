/** Calls to Redis: a write is an effect, and only a read is interrupted. */
@NullMarked
package dev.coppice.autoconfigure.redis;

import org.jspecify.annotations.NullMarked;
