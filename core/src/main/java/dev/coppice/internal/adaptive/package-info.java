/** Finds a capacity from latency, for a queue that cannot be seen. Not API. */
@NullMarked
package dev.coppice.internal.adaptive;

import org.jspecify.annotations.NullMarked;
