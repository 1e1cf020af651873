/** With the profile {@code chain}, copies of the sample call each other. */
@NullMarked
package dev.coppice.sample.chain;

import org.jspecify.annotations.NullMarked;
