/** Carries trace, MDC and security context to tasks. */
@NullMarked
package dev.coppice.autoconfigure.context;

import org.jspecify.annotations.NullMarked;
