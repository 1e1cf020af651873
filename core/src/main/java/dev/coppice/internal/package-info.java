/** Puts the parts together into a runtime. Nothing here or below is API: it changes without notice. */
@NullMarked
package dev.coppice.internal;

import org.jspecify.annotations.NullMarked;
