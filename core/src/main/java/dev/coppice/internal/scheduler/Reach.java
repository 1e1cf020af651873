package dev.coppice.internal.scheduler;

/** What a scheduler carries besides its runtime's tasks. */
public enum Reach {
    /** Nothing. */
    TASKS,
    /** A server's requests. The JDK's socket pollers had threads before it began. */
    REQUESTS,
    /** Requests and the pollers. */
    EVERYTHING
}
