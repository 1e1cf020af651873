package dev.coppice.spi;

import dev.coppice.CancellationToken;
import dev.coppice.SchedulerType;
import dev.coppice.TaskRuntime;
import dev.coppice.internal.Engine;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.Summary;
import dev.coppice.snapshot.TaskDump;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Where an integration plugs into a runtime. Its ways in use {@link TaskRuntime#rootScope}, and its ways out
 * {@link Caller}. Thread-safe.
 */
public interface Extensions {

    /**
     * The extensions of {@code runtime}.
     *
     * @throws IllegalArgumentException unless it comes from {@link TaskRuntime#builder}
     */
    static Extensions of(TaskRuntime runtime) {
        return Engine.of(runtime).extensions();
    }

    /**
     * Adds an admission gate, for as long as the runtime lives.
     *
     * @param property what sets the permits, for a finding's remedy
     * @throws IllegalArgumentException unless {@code permits} is between 1 and 1,000,000
     */
    Gate addGate(String name, int permits, String property);

    /**
     * Adds a gate in front of a pool of connections, for as long as the runtime lives.
     *
     * @param ordered see {@link ConnectionGate#setOrdered}
     */
    ConnectionGate addConnectionGate(String name, boolean ordered);

    /** Adds a source of findings. Each snapshot and health check asks it, so it must be quick. A failure is logged. */
    void addFindings(Supplier<List<Finding>> source);

    /** A tenth of the finding window. The runtime takes a wait that is shorter for no sign of trouble. */
    Duration samplePeriod();

    /** Lets an operator change an integration's settings. */
    void addTunable(Tunable tunable);

    /** The settings of the limits, the pools and the bound on tasks, and those that were added. */
    List<Tunable> tunables();

    /** Adds a listener. */
    void addListener(RuntimeListener listener);

    /** Wraps each call of the named limit, in place of an earlier decorator. Call it before the limit is in use. */
    void decorate(String limit, LimitDecorator decorator);

    /** Puts the named limit under a share, of one permit at first. Later calls answer the same share. */
    LimitShare share(String limit);

    /** Wraps the tasks that start from now on, inside the wrappers that were added earlier. */
    void wrapTasks(TaskWrapper wrapper);

    /** Decorates the tasks that are spawned from now on, on their spawners' threads, and outside all wrappers. */
    void decorateTasks(UnaryOperator<Runnable> decorator);

    /** Adds to what the runtime knows of where an interrupt is safe. The first rule with a verdict applies. */
    void addInterruptRule(InterruptRule rule);

    /** The callers that are in a {@link Leaf} now. */
    List<Caller> callersInLeaves();

    /** The steps of the runtime's shutdown. */
    ShutdownSequence shutdown();

    /**
     * Runs {@code action} on the runtime's timer after {@code delay}, unless the result is closed first. It must not
     * block, because every deadline would wait for it.
     */
    CancellationToken.Registration schedule(Duration delay, Runnable action);

    /** Makes virtual threads on the runtime's scheduler, for a server's own use. They are in no tree. */
    ThreadFactory threadFactory();

    /** What carries those threads: {@code COPPICE} or {@code JDK}. */
    SchedulerType schedulerType();

    /** How many workers do, without spares. */
    int workers();

    /** The part of a snapshot that is cheap enough for a health probe. */
    Summary summary();

    /** A snapshot for meters. It shows no worker's task or stall, because asking for those stops the JVM. */
    RuntimeSnapshot figures();

    /** Dumps up to {@code limit} nodes whose name or path contains {@code filter} in any case, and all beneath. */
    TaskDump dumpTasks(String filter, int limit);

    /** Cancels the tree with an {@linkplain TaskDump.Entry#id id}, and answers its path; or null if it has ended. */
    @Nullable String cancelTree(String id);

    /** The stack of the task or scope that is on the given thread, or null if none is. */
    TaskDump.@Nullable Stack stackOf(long threadId);
}
