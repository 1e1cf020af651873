/** Carries trace, MDC, locale and security context to tasks. */
@NullMarked
package dev.coppice.autoconfigure.context;

import org.jspecify.annotations.NullMarked;
