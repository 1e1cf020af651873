package dev.coppice.internal.thread;

import static java.util.Objects.requireNonNull;

import dev.coppice.Interval;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.util.Nanos;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** The {@link Interval}. */
public final class Ticker implements Interval {

    private final Timers clock;
    private final long period;
    private final MissedTicks missedTicks;
    private final long jitter;
    private long due;

    public Ticker(Timers clock, Duration period, MissedTicks missedTicks, Duration jitter) {
        if (!period.isPositive() || jitter.isNegative() || jitter.compareTo(period) > 0) {
            throw new IllegalArgumentException("An interval needs a positive period, and a jitter between zero and the "
                    + "period, but they are " + period + " and " + jitter + ".");
        }
        this.clock = clock;
        this.period = Nanos.of(period);
        this.missedTicks = requireNonNull(missedTicks, "missedTicks");
        this.jitter = Nanos.of(jitter);
        this.due = clock.now();
    }

    @Override
    public void tick() {
        long now = clock.now();
        long late = now - due;
        long offset = jitter == 0 ? 0 : ThreadLocalRandom.current().nextLong(jitter);
        Sleep.sleep(Math.max(0, Nanos.plus(due, offset) - now), clock);
        long from = late < period ? due : switch (missedTicks) {
            case BURST -> due;
            case SKIP -> now - late % period;
            case DELAY -> now;
        };
        due = Nanos.plus(from, period);
    }
}
