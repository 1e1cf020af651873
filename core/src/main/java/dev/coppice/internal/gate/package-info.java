/** The one mechanism behind the bounds: permits, waiters, and the policies for capacity and order. Not API. */
@NullMarked
package dev.coppice.internal.gate;

import org.jspecify.annotations.NullMarked;
