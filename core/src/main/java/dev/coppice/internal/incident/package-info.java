/** Logging findings as they begin and end, and remembering incidents. Not API. */
@NullMarked
package dev.coppice.internal.incident;

import org.jspecify.annotations.NullMarked;
