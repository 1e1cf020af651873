/** Small tools that know nothing of the runtime. Not API. */
@NullMarked
package dev.coppice.internal.util;

import org.jspecify.annotations.NullMarked;
