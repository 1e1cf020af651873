package dev.coppice.internal.util;

import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks beneath the exceptions that libraries wrap a failure in. */
public final class Causes {
    /** Causes can form a cycle. */
    private static final int MAX_DEPTH = 32;

    private Causes() {}

    /** Returns {@code failure} and its causes, outermost first. */
    public static List<Throwable> of(@Nullable Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_DEPTH).toList();
    }

    /** Returns the first of those that is {@code wanted}, if one is. */
    public static @Nullable Throwable find(@Nullable Throwable failure, Predicate<Throwable> wanted) {
        return of(failure).stream().filter(wanted).findFirst().orElse(null);
    }
}
