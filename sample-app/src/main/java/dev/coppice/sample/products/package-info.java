/** A fan-out over HTTP, under a deadline and a limit. */
@NullMarked
package dev.coppice.sample.products;

import org.jspecify.annotations.NullMarked;
