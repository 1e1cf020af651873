package dev.coppice.internal.watchdog;

import dev.coppice.internal.scheduler.MountedThread;
import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.StallSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The record of stalls. The watchdog writes it; anybody may read. */
final class Stalls {

    private static final int KEPT = 20;
    private static final int FRAMES = 40;
    private static final long LOG_PERIOD = TimeUnit.SECONDS.toNanos(10);
    private static final int LOGS_PER_PERIOD = 10;

    private final BackgroundActions background;
    private final AtomicLong count = new AtomicLong();
    private volatile List<Stall> recent = List.of();
    private long periodStart = System.nanoTime();
    private int logged;

    Stalls(BackgroundActions background) {
        this.background = background;
    }

    Stall begin(Thread carrier, MountedThread mounted, @Nullable ThreadState thread, long nanos) {
        Node node = thread == null ? null : Node.on(thread);
        List<StackTraceElement> stack =
                thread == null ? List.of() : Stream.of(thread.javaThread().getStackTrace()).limit(FRAMES).toList();
        Stall stall = new Stall(carrier, node == null ? null : node.path(), mounted, stack, nanos);
        Stream<Stall> newest = Stream.concat(Stream.of(stall), recent.stream()).limit(KEPT);
        recent = Stream.concat(newest, recent.stream().skip(KEPT - 1).filter(Stall::isOngoing)).toList();
        count.incrementAndGet();
        log(stall);
        return stall;
    }

    private void log(Stall stall) {
        if (System.nanoTime() - periodStart > LOG_PERIOD) {
            periodStart = System.nanoTime();
            logged = 0;
        }
        if (logged++ < LOGS_PER_PERIOD) {
            background.warn(stall.culprit() + " has held " + stall.carrier.getName() + " for "
                    + Nanos.format(stall.nanos) + ". " + Diagnosis.STALL_REMEDY + Log.format(stall.stack), null);
        }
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
