package dev.coppice.internal.report;

import dev.coppice.OverloadedException;
import dev.coppice.internal.util.Log;
import java.util.concurrent.atomic.LongAdder;

/** Counts what a bound has turned away. */
public final class Refusals {

    private final LongAdder count = new LongAdder();

    /** Words a refusal: what happened, to whom, and which setting changes it. */
    public static OverloadedException explain(
            String bound, String situation, String whom, String property, String remedy) {
        return new OverloadedException(situation + "; refused " + Log.printable(whom) + ". " + remedy, bound, property);
    }

    public void record() {
        count.increment();
    }

    /** Records a refusal, and {@linkplain #explain words} it. */
    public OverloadedException refuse(String bound, String situation, String whom, String property, String remedy) {
        record();
        return explain(bound, situation, whom, property, remedy);
    }

    public long count() {
        return count.sum();
    }
}
