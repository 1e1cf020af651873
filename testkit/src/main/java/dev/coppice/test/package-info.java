/** JUnit extensions and a manual clock, for testing code that runs on Coppice. */
@NullMarked
package dev.coppice.test;

import org.jspecify.annotations.NullMarked;
