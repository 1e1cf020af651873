package dev.coppice.internal.watchdog;

import dev.coppice.internal.thread.Activity;

/**
 * A wait for a pooled database connection, which the JDBC integration announces.
 *
 * @param since when it began, by {@link System#nanoTime}
 */
public record ConnectionWait(long since) implements Activity {

    @Override
    public String kind() {
        return "connection";
    }
}
