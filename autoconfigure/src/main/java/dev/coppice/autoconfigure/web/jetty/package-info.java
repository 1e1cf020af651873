/** The adapter for Jetty. */
@NullMarked
package dev.coppice.autoconfigure.web.jetty;

import org.jspecify.annotations.NullMarked;
