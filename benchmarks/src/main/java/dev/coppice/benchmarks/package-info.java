/** Workloads that run on Coppice and on its peers alike. */
@NullMarked
package dev.coppice.benchmarks;

import org.jspecify.annotations.NullMarked;
