package dev.coppice.internal.report;

import dev.coppice.snapshot.TaskDump.Slow;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The last trees that were slow, or in which a deadline cut required work short. */
public final class SlowTrees {

    private static final int KEPT = 100;
    private static final int WAITS = 3;

    private final long slowNanos;
    private final Supplier<@Nullable String> traceId;
    private final AtomicReferenceArray<@Nullable Slow> entries = new AtomicReferenceArray<>(KEPT);
    private final AtomicLong recorded = new AtomicLong();

    public SlowTrees(long slowNanos, Supplier<@Nullable String> traceId) {
        this.slowNanos = slowNanos;
        this.traceId = traceId;
    }

    /** Returns the calling thread's trace id, if it has one and a tree like this would be kept. */
    public @Nullable String traceIdIfKept(long age, boolean timedOut) {
        return timedOut || age >= slowNanos ? traceId.get() : null;
    }

    void offer(RootEnd end) {
        if (end.ran() && (end.unfinished() != null || end.age() >= slowNanos)) {
            Slow entry = new Slow(end.name(), Instant.now(), Duration.ofNanos(end.age()), end.unfinished() != null,
                    end.traceId(), Objects.requireNonNullElse(end.unfinished(), List.of()),
                    end.time().longest(WAITS, end.at()));
            entries.set((int) (recorded.getAndIncrement() % KEPT), entry);
        }
    }

    /** The newest first. */
    public List<Slow> entries() {
        long end = recorded.get();
        return LongStream.range(Math.max(0, end - KEPT), end)
                .mapToObj(index -> entries.get((int) (index % KEPT)))
                .filter(Objects::nonNull)
                .toList()
                .reversed();
    }
}
