package dev.coppice.internal.watchdog;

import dev.coppice.internal.scheduler.MountedThread;
import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.util.ThrottledLog;
import dev.coppice.snapshot.StallSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The record of stalls. The watchdog writes it; anybody may read. */
final class Stalls {

    private static final int KEPT = 20;
    private static final int FRAMES = 40;
    private static final Duration LOG_PERIOD = Duration.ofSeconds(10);
    private static final int LOGS_PER_PERIOD = 10;

    private final ThrottledLog log;
    private final AtomicLong count = new AtomicLong();
    private volatile List<Stall> recent = List.of();

    Stalls(BackgroundActions background) {
        this.log = new ThrottledLog(LOGS_PER_PERIOD, LOG_PERIOD, background::warn);
    }

    Stall begin(Thread carrier, MountedThread mounted, @Nullable ThreadState thread, long nanos) {
        Node node = thread == null ? null : Node.on(thread);
        List<StackTraceElement> stack =
                thread == null ? List.of() : Stream.of(thread.javaThread().getStackTrace()).limit(FRAMES).toList();
        Stall stall = new Stall(carrier, node == null ? null : node.path(), mounted, stack, nanos);
        Stream<Stall> newest = Stream.concat(Stream.of(stall), recent.stream()).limit(KEPT);
        recent = Stream.concat(newest, recent.stream().skip(KEPT - 1).filter(Stall::isOngoing)).toList();
        count.incrementAndGet();
        log.warn(() -> stall.culprit() + " has held " + carrier.getName() + " for " + Nanos.format(nanos) + ". "
                + Diagnosis.STALL_REMEDY + Log.format(stack), null);
        return stall;
    }

    long count() {
        return count.get();
    }

    /** The last few and any older ones that go on, the newest first. */
    List<Stall> recent() {
        return recent;
    }

    static final class Stall {
        final Thread carrier;
        final long threadId;
        final List<StackTraceElement> stack;
        private final @Nullable String task;
        private final String thread;
        private final Instant startedAt;
        private volatile long nanos;
        private volatile long lastSeen = System.nanoTime();
        private volatile boolean ongoing = true;

        Stall(Thread carrier, @Nullable String task, MountedThread mounted, List<StackTraceElement> stack, long nanos) {
            this.carrier = carrier;
            this.task = task;
            this.threadId = mounted.id();
            this.thread = (Log.printable(mounted.name()) + " #" + mounted.id()).strip();
            this.stack = stack;
            this.startedAt = Instant.now().minusNanos(nanos);
            this.nanos = nanos;
        }

        void lasted(long soFar) {
            nanos = soFar;
            lastSeen = System.nanoTime();
        }

        void end() {
            ongoing = false;
        }

        boolean isOngoing() {
            return ongoing;
        }

        boolean isWithin(long window, long now) {
            return ongoing || now - lastSeen < window;
        }

        long nanos() {
            return nanos;
        }

        String culprit() {
            return task != null ? task : "Virtual thread " + thread;
        }

        StallSnapshot snapshot() {
            return new StallSnapshot(
                    carrier.getName(), task, thread, startedAt, Duration.ofNanos(nanos), ongoing, stack);
        }
    }
}
