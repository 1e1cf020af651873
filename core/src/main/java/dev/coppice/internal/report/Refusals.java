package dev.coppice.internal.report;

import dev.coppice.OverloadedException;
import dev.coppice.internal.util.Log;
import java.util.concurrent.atomic.LongAdder;

/** Counts what a bound has turned away. */
public final class Refusals {

    private final LongAdder count = new LongAdder();

    /** Returns an exception that says what happened, to whom, and which setting changes it. */
    public static OverloadedException explain(OverloadedException.Reason reason, String bound, String situation,
            String whom, String property, String remedy) {
        String message = situation + "; refused " + Log.printable(whom) + ". " + remedy;
        return new OverloadedException(message, reason, bound, property);
    }

    public void record() {
        count.increment();
    }

    public long count() {
        return count.sum();
    }
}
