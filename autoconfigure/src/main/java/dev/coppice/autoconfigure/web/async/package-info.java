/** Async requests and streams. */
@NullMarked
package dev.coppice.autoconfigure.web.async;

import org.jspecify.annotations.NullMarked;
