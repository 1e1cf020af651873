package dev.coppice.internal.gate;

import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.util.Log;
import java.util.Locale;

/** Anything with a capacity that can turn work away. No method takes a lock, so the watchdog may call them. */
public interface Bound {

    Kind kind();

    String name();

    int capacity();

    int inUse();

    int waiting();

    /** How many may wait before the next is refused. */
    int maxWaiting();

    Refusals refusals();

    /** What to change if it is too tight, as a sentence. */
    String remedy();

    /** Whether it was overloaded at some time in the last {@code span}. */
    default boolean wasOverloadedWithin(long span) {
        return false;
    }

    /** Whether it finds its own capacity, and so sheds its surplus whether or not requests are shed. */
    default boolean adapts() {
        return false;
    }

    /** Returns what to call it at the start of a sentence. */
    default String title() {
        return switch (kind()) {
            case LIMIT -> "Limit '" + name() + "'";
            case POOL -> "The " + name() + " pool";
            case CHANNEL -> "Channel '" + name() + "'";
            case ADMISSION -> "The admission limit '" + name() + "'";
            case CONNECTION -> "The connection pool '" + name() + "'";
            case CPU -> "The CPU";
            case HOST -> "The host '" + Log.printable(name()) + "'";
            case ROUTE -> "The route '" + Log.printable(name()) + "'";
            case HEAP -> "The heap";
        };
    }

    /** Returns the start of a refusal's message, such as "Limit 'stock' is full (16 running, 200 waiting)". */
    default String describe(String situation) {
        return title() + " " + situation + " (" + inUse() + " running, " + waiting() + " waiting)";
    }

    /** Demand over capacity: above 1, work is waiting. */
    default double load() {
        return (double) (inUse() + waiting()) / Math.max(1, capacity());
    }

    /** The sorts of bound. */
    enum Kind {
        LIMIT, POOL, CHANNEL, ADMISSION, CONNECTION, CPU, HOST, ROUTE, HEAP;

        /** What a wait for it is called. */
        public final String word = name().toLowerCase(Locale.ROOT);
    }
}
