package dev.coppice.internal;

import dev.coppice.internal.util.Nanos;
import java.time.Duration;

/** A setting has a value that cannot work. */
public final class InvalidSettingException extends IllegalArgumentException {

    private final String problem;
    private final String remedy;

    public InvalidSettingException(String problem, String remedy) {
        super(problem + " " + remedy);
        this.problem = problem;
        this.remedy = remedy;
    }

    public static int checkRange(String property, int value, int min, int max) {
        if (value < min || value > max) {
            throw new InvalidSettingException(
                    property + " is " + value + ".", "Set it to between " + min + " and " + max + ".");
        }
        return value;
    }

    /** Returns the duration in nanoseconds. */
    public static long checkRange(String property, Duration value, Duration min, Duration max) {
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw new InvalidSettingException(
                    property + " is " + (value.isNegative() ? "negative" : Nanos.format(Nanos.of(value))) + ".",
                    "Set it to between " + Nanos.format(min.toNanos()) + " and " + Nanos.format(max.toNanos())
                            + ". A number without a unit means milliseconds.");
        }
        return value.toNanos();
    }

    public String problem() {
        return problem;
    }

    public String remedy() {
        return remedy;
    }
}
