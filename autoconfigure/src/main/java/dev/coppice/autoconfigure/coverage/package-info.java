/** Says which of an application's ways in and out are covered, and why the others are not. */
@NullMarked
package dev.coppice.autoconfigure.coverage;

import org.jspecify.annotations.NullMarked;
