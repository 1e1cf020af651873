package dev.coppice.internal.util;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.DoubleAdder;

/** A sum of times that many threads add to. In a long, a thousand waits that never cease overflow in four months. */
public final class TimeSum {

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private final DoubleAdder nanos = new DoubleAdder();

    public void add(long more) {
        nanos.add((double) more);
    }

    public Duration total() {
        double sum = nanos.sum();
        return Duration.ofSeconds((long) (sum / SECOND), (long) (sum % SECOND));
    }
}
