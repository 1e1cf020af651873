/** Mistakes made on purpose, to see what the endpoint says about them. */
@NullMarked
package dev.coppice.sample.incidents;

import org.jspecify.annotations.NullMarked;
