package dev.coppice.internal.util;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Marks the later attempts of a hedge, whose calls come out of a host's retry budget. */
public final class Hedges {

    private static final ScopedValue<Boolean> LATER = ScopedValue.newInstance();

    private Hedges() {}

    public static <T extends @Nullable Object> Callable<T> asLaterAttempt(Callable<T> call) {
        return () -> ScopedValue.where(LATER, true).call(call::call);
    }

    public static boolean inALaterAttempt() {
        return LATER.isBound();
    }
}
