/** Named limits, and the batches that run under them. Not API. */
@NullMarked
package dev.coppice.internal.limit;

import org.jspecify.annotations.NullMarked;
