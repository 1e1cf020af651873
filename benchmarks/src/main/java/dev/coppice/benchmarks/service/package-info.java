/** The service that {@code benchmarks/service} builds with the starter and without. */
@NullMarked
package dev.coppice.benchmarks.service;

import org.jspecify.annotations.NullMarked;
