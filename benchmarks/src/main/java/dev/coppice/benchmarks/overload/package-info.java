/** The clients of {@code benchmarks/overload}. */
@NullMarked
package dev.coppice.benchmarks.overload;

import org.jspecify.annotations.NullMarked;
