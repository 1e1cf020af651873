package dev.coppice.internal.gate;

import dev.coppice.internal.util.TimeSum;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Times every wait in a gate's line, however it ends. */
final class WaitTimer {

    private final TimeSum ofGranted = new TimeSum();
    private final TimeSum ofUnserved = new TimeSum();
    private final AtomicLong evicted = new AtomicLong();
    private final AtomicLong withdrawn = new AtomicLong();

    void recordGranted(long nanos) {
        ofGranted.add(nanos);
    }

    void recordEvicted(long nanos) {
        evicted.incrementAndGet();
        ofUnserved.add(nanos);
    }

    void recordWithdrawn(long nanos) {
        withdrawn.incrementAndGet();
        ofUnserved.add(nanos);
    }

    long withdrawn() {
        return withdrawn.get();
    }

    /** The waits that ended without a permit. */
    long unserved() {
        return evicted.get() + withdrawn.get();
    }

    Duration ofGranted() {
        return ofGranted.total();
    }

    Duration total() {
        return ofGranted.total().plus(ofUnserved.total());
    }
}
