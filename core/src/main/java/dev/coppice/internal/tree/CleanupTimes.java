package dev.coppice.internal.tree;

/**
 * The times that govern a cancellation, in nanoseconds.
 *
 * @param grace how long cancelled code may clean up, once it has noticed
 * @param repeatAfter how long its flag may stay clear before it is interrupted again
 * @param overrun how long work that is unsafe to cut may go on
 * @param unseenWork how long an all-or-nothing root may be outside gates and covered calls before that is an effect
 */
public record CleanupTimes(long grace, long repeatAfter, long overrun, long unseenWork) {}
