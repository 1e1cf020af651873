package dev.coppice.internal.tree;

import dev.coppice.TaskCancelledException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What goes wrong in a scope besides its first event. It is bounded, so a long-lived scope does not grow. */
final class LateFailures {

    private static final int SUPPRESSED = 16;
    private static final int WATCHED = 1024;

    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final Queue<Throwable> suppressed = new ConcurrentLinkedQueue<>();
    private final AtomicInteger offered = new AtomicInteger();
    private final UnjoinedFailures unjoined = new UnjoinedFailures(WATCHED);

    void add(Throwable thrown, boolean outranksCancellation) {
        if (outranksCancellation && failure.compareAndSet(null, thrown)) {
            return;
        }
        boolean saysNothingNew = thrown instanceof TaskCancelledException && thrown.getSuppressed().length == 0;
        if (!saysNothingNew && offered.get() < SUPPRESSED && offered.incrementAndGet() <= SUPPRESSED) {
            suppressed.add(thrown);
        }
    }

    /** The first exception that is a failure although it came after the reason. */
    @Nullable Throwable failure() {
        return failure.get();
    }

    void suppressInto(Throwable outcome) {
        Stream.concat(Stream.ofNullable(failure()), suppressed.stream())
                .distinct()
                .filter(other -> !other.equals(outcome))
                .forEach(outcome::addSuppressed);
    }

    UnjoinedFailures unjoined() {
        return unjoined;
    }
}
