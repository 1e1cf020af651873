/** A manual clock and a JUnit extension, for testing code that runs on Coppice. */
@NullMarked
package dev.coppice.test;

import org.jspecify.annotations.NullMarked;
