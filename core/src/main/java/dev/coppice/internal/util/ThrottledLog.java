package dev.coppice.internal.util;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Logs a few warnings in each period, so that logging does not add to an overload, and says how many it left out. It
 * takes no lock, so at the edge of a period it is inexact.
 */
public final class ThrottledLog {
    private final int perPeriod;
    private final long period;
    private final BiConsumer<String, @Nullable Throwable> sink;
    private final AtomicLong periodBegan;
    private final AtomicLong asked = new AtomicLong();
    private final LongAdder omitted = new LongAdder();

    /** Makes one that logs a warning a second. */
    public ThrottledLog(BiConsumer<String, @Nullable Throwable> sink) {
        this(1, Duration.ofSeconds(1), sink);
    }

    public ThrottledLog(int perPeriod, Duration period, BiConsumer<String, @Nullable Throwable> sink) {
        this.perPeriod = perPeriod;
        this.period = period.toNanos();
        this.sink = sink;
        this.periodBegan = new AtomicLong(System.nanoTime() - this.period);
    }

    public void warn(Supplier<@Nullable String> message, @Nullable Throwable cause) {
        long began = periodBegan.get();
        long now = System.nanoTime();
        if (now - began >= period && periodBegan.compareAndSet(began, now)) {
            asked.set(0);
        }
        if (asked.get() >= perPeriod || asked.incrementAndGet() > perPeriod) { // A flood only reads.
            omitted.increment();
            return;
        }
        long others = omitted.sumThenReset();
        sink.accept(message.get() + (others == 0 ? "" : " (" + others + " more warnings were left out)"), cause);
    }

    /** Says now how many were left out, if any were, in case no further warning comes. */
    public void flush() {
        long others = omitted.sumThenReset();
        if (others > 0) {
            sink.accept(others + " more warnings were left out.", null);
        }
    }
}
