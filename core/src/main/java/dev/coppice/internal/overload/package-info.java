/** Overload detection, load shedding, and admission control for the CPU. Not API. */
@NullMarked
package dev.coppice.internal.overload;

import org.jspecify.annotations.NullMarked;
