/** Named limits with fixed, adaptive or shared capacity, and the batches that run under them. Not API. */
@NullMarked
package dev.coppice.internal.limit;

import org.jspecify.annotations.NullMarked;
