package dev.coppice.internal.report;

import dev.coppice.OverloadedException;
import dev.coppice.internal.util.Log;
import java.util.concurrent.atomic.LongAdder;

/** Counts what a bound has turned away, and remembers when it last did. */
public final class Refusals {

    private final LongAdder count = new LongAdder();
    private volatile long last;

    public void record() {
        last = System.nanoTime();
        count.increment();
    }

    /** Records a refusal, and words it: what happened, to whom, and which setting changes it. */
    public OverloadedException refuse(String bound, String situation, String whom, String property, String remedy) {
        record();
        return new OverloadedException(situation + "; refused " + Log.printable(whom) + ". " + remedy, bound, property);
    }

    public long count() {
        return count.sum();
    }

    public boolean anyWithin(long nanos) {
        return count() > 0 && System.nanoTime() - last < nanos;
    }
}
