/** Wraps limits in the application's Resilience4j instances. */
@NullMarked
package dev.coppice.autoconfigure.resilience4j;

import org.jspecify.annotations.NullMarked;
