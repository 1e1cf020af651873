/** A gateway service that uses all of Coppice. */
@NullMarked
package dev.coppice.sample;

import org.jspecify.annotations.NullMarked;
