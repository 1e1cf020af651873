package dev.coppice.autoconfigure;

import dev.coppice.CancelCause;
import dev.coppice.OverloadedException;
import dev.coppice.TaskAbortedException;
import dev.coppice.TaskCancelledException;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what Coppice has thrown beneath a library's wrappers. */
public final class Causes {

    private static final int MAX_DEPTH = 32;

    private Causes() {}

    /** The first of {@code failure} and its causes that is {@code wanted}. */
    public static @Nullable Throwable find(@Nullable Throwable failure, Predicate<Throwable> wanted) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_DEPTH).filter(wanted)
                .findFirst().orElse(null);
    }

    /** Whether it says that a shutdown has cancelled or refused work. */
    public static boolean isShutdown(Throwable cause) {
        return switch (cause) {
            case TaskCancelledException cancelled -> cancelled.cancelCause() == CancelCause.SHUTDOWN;
            case TaskAbortedException aborted -> aborted.cancelCause() == CancelCause.SHUTDOWN;
            case OverloadedException refused -> refused.property().equals("coppice.shutdown.timeout");
            default -> false;
        };
    }
}
