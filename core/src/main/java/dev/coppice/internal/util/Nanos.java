package dev.coppice.internal.util;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Arithmetic on nanoseconds that saturates, so that the largest {@link Duration} means "never". */
public final class Nanos {

    public static final long FOREVER = Long.MAX_VALUE;

    private Nanos() {}

    /** Converts a duration; a negative one counts as zero. */
    public static long of(Duration duration) {
        return Math.max(0, TimeUnit.NANOSECONDS.convert(duration));
    }

    /** Adds two values that are not negative. */
    public static long plus(long time, long span) {
        long sum = time + span;
        return sum < 0 ? FOREVER : sum;
    }

    /** Words a span for a message, such as "250 ms" or "2.5 s". Whole milliseconds, as in a setting, are exact. */
    public static String format(long nanos) {
        long millis = TimeUnit.NANOSECONDS.toMillis(nanos);
        if (millis < 1000) {
            return millis + " ms";
        }
        int digits = TimeUnit.MILLISECONDS.toNanos(millis) == nanos ? 3 : 1;
        return BigDecimal.valueOf(millis, 3).setScale(digits, RoundingMode.HALF_UP).stripTrailingZeros().toPlainString()
                + " s";
    }
}
