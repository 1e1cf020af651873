package dev.coppice.internal;

import static java.util.Objects.requireNonNull;

import dev.coppice.Action;
import dev.coppice.CancellationToken;
import dev.coppice.ShutdownReport;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Token;
import dev.coppice.internal.tree.ScopeRoot;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.ErrorSurvival;
import dev.coppice.internal.util.Log;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.spi.ShutdownSequence;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Drain, cancel, report: three phases within one budget of real time. A thread of its own keeps the first two on time,
 * because whoever began the shutdown may meanwhile be waiting for something else, such as a web server.
 */
public final class Shutdown implements ShutdownSequence {

    private static final long POLL_NANOS = 1_000_000;
    private static final int REPORTED = 100;

    private final TreeContext context;
    private final Supervisor supervisor;
    private final Runnable stopThreads;
    private final Token token;
    private final Token drainOver;
    private final AtomicReference<RuntimeSnapshot.State> state = new AtomicReference<>(RuntimeSnapshot.State.RUNNING);
    private final Object finishing = new Object();
    private final Map<Object, String> outsiders = new ConcurrentHashMap<>();
    private volatile @Nullable Plan plan;
    /** Whether the token has fired, and its callbacks have been started. */
    private volatile boolean asked;

    // Guarded by this.
    private long cancelled;

    // Guarded by finishing.
    private @Nullable ShutdownReport report;

    Shutdown(TreeContext context, Supervisor supervisor, Runnable stopThreads) {
        this.context = context;
        this.token = new Token(context.background(), false);
        this.drainOver = new Token(context.background(), false);
        this.supervisor = supervisor;
        this.stopThreads = stopThreads;
    }

    @Override
    public void begin(Duration budget, Duration cleanup, Duration delay) {
        context.roots().disownCallersTree();
        begin(Nanos.of(budget), Math.min(Nanos.of(cleanup), Nanos.of(budget)), Nanos.of(delay));
    }

    synchronized void begin(long budget, long cleanup, long delay) {
        if (plan != null) {
            return;
        }
        Plan started = new Plan(System.nanoTime(), budget, budget - cleanup, context.roots().countEndingRoots());
        plan = started;
        state.set(RuntimeSnapshot.State.DRAINING);
        if (delay == 0) {
            token.fire();
        }
        Thread.ofPlatform().daemon().name("coppice-shutdown").inheritInheritableThreadLocals(false).start(() -> {
            while (!keepTime(started, delay)) {
                ErrorSurvival.awaitMemory();
            }
        });
    }

    /** Each step can be repeated, so it answers false if it is to begin again. */
    private boolean keepTime(Plan started, long delay) {
        try {
            await(() -> isOver() || token.isCancelled(), delay - started.elapsed());
            token.fire();
            asked = true;
            supervisor.stopAll(started::drainLeft, (ended, nanos) -> await(ended, nanos));
            await(this::isOver, started.drainLeft());
            cancel();
            // Cleanup that has run for nine tenths of its time is more likely stuck than about to finish.
            if (!await(() -> context.roots().size() == 0, nanosLeft() - (started.budget - started.drain) / 10)) {
                context.cancellations().chaser().chaseNow();
            }
            return true;
        } catch (OutOfMemoryError _) {
            return false;
        }
    }

    @Override
    public Runnable expect(String name) {
        Object key = new Object();
        outsiders.put(key, name);
        return () -> outsiders.remove(key);
    }

    @Override
    public Runnable expect(String name, Action<? extends Exception> cancel) {
        Runnable ended = expect(name);
        CancellationToken.Registration pending = drainOver.onCancel(cancel);
        return () -> {
            pending.close();
            ended.run();
        };
    }

    @Override
    public void endDelay() {
        token.fire();
    }

    private synchronized void cancel() {
        if (state.compareAndSet(RuntimeSnapshot.State.DRAINING, RuntimeSnapshot.State.CANCELLING)) {
            cancelled = context.roots().cancelAll();
            drainOver.fire();
        }
    }

    @Override
    public boolean awaitQuiet() {
        started();
        return await(() -> mayClose() && context.roots().size() == 0, nanosLeft());
    }

    @Override
    public boolean awaitQuietApartFrom(String kind) {
        started();
        return await(() -> mayClose() && context.roots().list().stream()
                .allMatch(root -> root.rootScope() instanceof ScopeRoot scope && kind.equals(scope.kind())),
                nanosLeft());
    }

    /** A callback of the token, or work outside the trees, may still open a scope. The runtime stays open for it. */
    private boolean mayClose() {
        return asked && outsiders.isEmpty() && context.background().isIdle();
    }

    @Override
    public ShutdownReport finish() {
        Plan started = started();
        synchronized (finishing) {
            if (report == null) {
                await(() -> mayClose() && context.roots().tryClose(), started.drainLeft());
                cancel();
                await(context.roots()::tryClose, nanosLeft());
                token.fire();
                context.roots().unjoinedFailures().logOlderThan(0);
                context.background().reportOmitted();
                await(() -> outsiders.isEmpty() && context.background().isIdle(), nanosLeft());
                long refused = context.roots().lateRoots();
                report = report(started, stuck(), refused);
                state.set(RuntimeSnapshot.State.TERMINATED);
                stopThreads.run();
                log(report, refused);
            }
            return report;
        }
    }

    private synchronized ShutdownReport report(Plan started, List<ShutdownReport.Stuck> stuck, long refused) {
        return new ShutdownReport(
                Duration.ofNanos(started.elapsed()), started.rootsEnded.sum(), cancelled + refused, stuck);
    }

    private List<ShutdownReport.Stuck> stuck() {
        List<ShutdownReport.Stuck> stuck = new ArrayList<>();
        outsiders.values().stream().limit(REPORTED / 2)
                .forEach(name -> stuck.add(new ShutdownReport.Stuck(Log.printable(name), List.of())));
        context.roots().walk(node -> {
            if (node.holdsItselfUp() && node.thread() instanceof ThreadState thread) {
                stuck.add(new ShutdownReport.Stuck(node.path(), List.of(thread.javaThread().getStackTrace())));
            }
            return stuck.size() < REPORTED;
        });
        return stuck;
    }

    private static void log(ShutdownReport report, long refused) {
        StringBuilder message = new StringBuilder("Coppice shut down in " + Nanos.format(report.elapsed().toNanos())
                + ": " + report.finished() + " finished, " + report.cancelled() + " cancelled"
                + (refused == 0 ? "" : " (" + refused + " for starting after the drain)") + ", "
                + report.stuck().size() + " would not stop.");
        for (ShutdownReport.Stuck stuck : report.stuck()) {
            message.append(System.lineSeparator()).append("Would not stop: ").append(stuck.path())
                    .append(Log.format(stuck.stack()));
        }
        if (report.isClean()) {
            Log.info(message.toString());
        } else {
            Log.warn(message.toString(), null);
        }
    }

    /** Polls, which keeps every trace of shutdown off the path by which tasks end. */
    private static boolean await(BooleanSupplier condition, long nanos) {
        long start = System.nanoTime();
        boolean interrupted = false;
        boolean met = condition.getAsBoolean();
        while (!met && System.nanoTime() - start < nanos) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(POLL_NANOS);
            met = condition.getAsBoolean();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return met;
    }

    private boolean isOver() {
        return state.get() != RuntimeSnapshot.State.DRAINING;
    }

    private Plan started() {
        if (plan instanceof Plan started) {
            return started;
        }
        throw new IllegalStateException("The shutdown has not begun. Call begin first.");
    }

    @Override
    public boolean hasBegun() {
        return plan != null;
    }

    @Override
    public Duration remaining() {
        return Duration.ofNanos(nanosLeft());
    }

    private long nanosLeft() {
        Plan started = plan;
        return started == null ? Nanos.FOREVER : Math.max(0, started.budget - started.elapsed());
    }

    RuntimeSnapshot.State state() {
        return requireNonNull(state.get());
    }

    CancellationToken token() {
        return token;
    }

    private record Plan(long start, long budget, long drain, LongAdder rootsEnded) {
        long elapsed() {
            return System.nanoTime() - start;
        }

        long drainLeft() {
            return Math.max(0, drain - elapsed());
        }
    }
}
