package dev.coppice.internal.tree;

import dev.coppice.CancelCause;
import dev.coppice.ContextPropagator;
import dev.coppice.OverloadedException;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.report.Profiles;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.report.ReportedFindings;
import dev.coppice.internal.report.RootCounters;
import dev.coppice.internal.report.RuntimeListeners;
import dev.coppice.internal.report.SlowTrees;
import dev.coppice.internal.report.TaskCounters;
import dev.coppice.internal.scheduler.Scheduler;
import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.internal.thread.InterruptDispatcher;
import dev.coppice.internal.thread.InterruptPoller;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.timer.WheelTimers;
import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.TaskCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All the trees of one runtime, and what their nodes share. */
public final class Forest {

    private static final int UNJOINED_ROOTS = 1024;

    public final Scheduler scheduler;
    public final Timers timers;
    public final TaskCounters counters;
    public final SlowTrees slowTrees;
    public final InterruptDispatcher interrupts = new InterruptDispatcher(Thread::start);
    public final BackgroundActions background = new BackgroundActions();
    public final UnjoinedFailures unjoined = new UnjoinedFailures(UNJOINED_ROOTS);
    public final LongAdder forcedYields = new LongAdder();
    public final Launcher virtualThreads = this::startVirtualThread;
    public final CancellationChaser chaser;
    public final InterruptPoller poller = new InterruptPoller(interrupts);
    public final CleanupTimes times;
    public final RuntimeListeners listeners = new RuntimeListeners(background);
    public final RootCounters rootCounters =
            new RootCounters(kind -> listeners.tell(listener -> listener.rootKindAdded(kind)));
    public final Profiles profiles = new Profiles(listeners);
    public final ReportedFindings reported = new ReportedFindings();
    public final TaskWrappers wrappers = new TaskWrappers();
    public final Admission admission;
    final Launcher blocking;
    final Launcher compute;
    final @Nullable ContextPropagator propagator;

    private final Children roots = new Children();
    private final SparedRoots spared = new SparedRoots();
    private final AtomicInteger abandoned = new AtomicInteger();
    private final Refusals lateRoots = new Refusals();
    private volatile @Nullable LongAdder rootsEnded;
    private volatile boolean cancelling;

    public Forest(
            Scheduler scheduler,
            Timers timers,
            int maxLive,
            SlowTrees slowTrees,
            CleanupTimes cleanup,
            Launcher blocking,
            Launcher compute,
            @Nullable ContextPropagator propagator) {
        this.scheduler = scheduler;
        this.timers = timers;
        this.counters = new TaskCounters(maxLive);
        this.slowTrees = slowTrees;
        this.chaser = new CancellationChaser(this, cleanup.repeatAfter());
        this.times = cleanup;
        this.admission = new Admission(this);
        this.blocking = blocking;
        this.compute = compute;
        this.propagator = propagator;
    }

    private void startVirtualThread(TaskNode<?> task, ThreadState spawner) {
        if (task.parent == null) {
            scheduler.start(Log.printable(task.name()), task);
        } else {
            scheduler.startChild(Log.printable(task.name()), task);
        }
    }

    /** Tells the listeners of a gate that was made after the runtime. */
    public void announce(PermitGate gate) {
        GateSnapshot added = gate.snapshot();
        listeners.tell(listener -> listener.gateAdded(added.kind(), added.name()));
    }

    /** Links a root, or throws. Pairs with {@link #cancelAll}, which sets its flag and then reads the list. */
    void addRoot(Node root, Children.Link link) {
        boolean isSpared = spared.add(root);
        if ((cancelling && !isSpared) || !roots.add(link)) {
            spared.remove(root);
            OverloadedException refusal = lateRoots.refuse(
                    "shutdown", "The runtime has shut down, or its time to drain is over", root.name(),
                    "coppice.shutdown.timeout", "Start work earlier, or raise coppice.shutdown.timeout.");
            background.warn(String.valueOf(refusal.getMessage()), null); // Its caller may well swallow it.
            throw refusal;
        }
        if (cancelling && spared.giveUp(root) && root.cancel(Mark.of(CancelCause.SHUTDOWN, root))) {
            lateRoots.record();
        }
    }

    void removeRoot(Node root, Children.Link link) {
        boolean finished = spared.remove(root) || !cancelling;
        LongAdder counter = rootsEnded;
        if (counter != null && finished) {
            counter.increment();
        }
        roots.remove(link);
    }

    boolean addAbandoned(Children.Link link) {
        boolean added = roots.add(link);
        if (added) {
            abandoned.incrementAndGet();
        }
        return added;
    }

    void removeAbandoned(Children.Link link) {
        abandoned.decrementAndGet();
        roots.remove(link);
    }

    /** Runs something that takes a lock: here, unless that would make every timer wait for it. */
    void offTimerThread(Runnable action) {
        if (WheelTimers.onTimerThread()) {
            interrupts.execute(action);
        } else {
            action.run();
        }
    }

    /** Asks again for each thread that the system has refused, and that work is waiting for. */
    public void startPostponed() {
        timers.startPostponed();
        poller.startPostponed();
        interrupts.summon();
        background.startPostponed();
    }

    /** The live roots, oldest first. */
    public List<Node> roots() {
        List<Node> live = new ArrayList<>();
        roots.forEach(live::add);
        return live.reversed();
    }

    /** Visits every live node, until {@code visitor} answers false. */
    public void walk(Predicate<Node> visitor) {
        for (Node root : roots()) {
            if (!TreeWalk.from(root, visitor)) {
                return;
            }
        }
    }

    /** Finds the innermost node of each of the given threads, by thread id. */
    public Map<Long, Node> nodesOn(Set<Long> threads) {
        Map<Long, Node> found = new HashMap<>();
        if (!threads.isEmpty()) {
            walk(node -> {
                if (node.thread instanceof ThreadState thread && threads.contains(thread.javaThread().threadId())) {
                    found.put(thread.javaThread().threadId(), Objects.requireNonNullElse(Node.on(thread), node));
                }
                return found.size() < threads.size();
            });
        }
        return found;
    }

    public int rootCount() {
        return roots.size();
    }

    public TaskCounts counts() {
        return counters.counts(abandoned.get());
    }

    /** From now on, counts the roots that end before the shutdown has cancelled them. */
    public LongAdder countEndingRoots() {
        LongAdder counter = new LongAdder();
        rootsEnded = counter;
        return counter;
    }

    /** Lets go of the tree that the caller is in, so that a shutdown which it starts does not wait for itself. */
    public void disownCallersTree() {
        for (Node node = Node.current(); node != null; node = node.parent) {
            if (node.parent == null || node.parent.forest != this) {
                roots.disown(node);
            }
        }
    }

    /** Refuses new roots, cancels the live ones that are not spared, and says how many those were. */
    public int cancelAll() {
        cancelling = true;
        List<Node> live = roots().stream().filter(spared::giveUp).toList();
        live.forEach(root -> root.cancel(Mark.of(CancelCause.SHUTDOWN, root)));
        return live.size();
    }

    boolean isCancelling() {
        return cancelling;
    }

    /** The roots that came too late for the shutdown's drain. */
    public long lateRoots() {
        return lateRoots.count();
    }

    /** Refuses new roots if there is none left, and says whether that is so. */
    public boolean tryClose() {
        return roots.tryClose();
    }

    /** Stops the threads. Tasks that are still alive go on, on the JDK's scheduler. */
    public void close() {
        admission.close();
        scheduler.close();
        timers.close();
        poller.close();
        interrupts.close();
    }
}
