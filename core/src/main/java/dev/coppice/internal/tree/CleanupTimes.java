package dev.coppice.internal.tree;

/**
 * How long cancelled code is left to clean up, in nanoseconds.
 *
 * @param grace how long, once it has noticed, a throw leaves its interrupt flag clear
 * @param repeatAfter how long its flag may stay clear before it is interrupted again
 */
public record CleanupTimes(long grace, long repeatAfter) {}
