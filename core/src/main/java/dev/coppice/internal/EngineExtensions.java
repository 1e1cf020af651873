package dev.coppice.internal;

import static java.util.Objects.requireNonNull;

import dev.coppice.CancellationToken;
import dev.coppice.SchedulerType;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.timer.Timers;
import dev.coppice.internal.tree.NodeCaller;
import dev.coppice.internal.tree.TreeIds;
import dev.coppice.internal.util.Nanos;
import dev.coppice.internal.watchdog.TaskDumper;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.Summary;
import dev.coppice.snapshot.TaskDump;
import dev.coppice.spi.Caller;
import dev.coppice.spi.ConnectionGate;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.Gate;
import dev.coppice.spi.InterruptRule;
import dev.coppice.spi.LimitDecorator;
import dev.coppice.spi.LimitShare;
import dev.coppice.spi.RuntimeListener;
import dev.coppice.spi.ShutdownSequence;
import dev.coppice.spi.TaskWrapper;
import dev.coppice.spi.Tunable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link Extensions}, and the gates and sources of findings that were added through them. */
final class EngineExtensions implements Extensions {

    private final Engine engine;
    private final List<PermitGate> gates = new CopyOnWriteArrayList<>();
    private final List<Supplier<List<Finding>>> sources = new CopyOnWriteArrayList<>();
    private final List<Tunable> tunables = new CopyOnWriteArrayList<>();

    EngineExtensions(Engine engine) {
        this.engine = engine;
    }

    @Override
    public Gate addGate(String name, int permits, String property) {
        PermitGate.checkPermits("The gate '" + name + "'", permits);
        GateLabel label = new GateLabel(
                GateSnapshot.Kind.ADMISSION, requireNonNull(name, "name"), "Raise " + property + ".", property);
        return new AdmissionGate(add(new PermitGate(label, permits, 0, engine.forest().timers)));
    }

    @Override
    public ConnectionGate addConnectionGate(String name, boolean ordered) {
        GateLabel label = new GateLabel(GateSnapshot.Kind.CONNECTIONS, requireNonNull(name, "name"),
                "Make its queries and transactions shorter or, if the database has room, enlarge the pool.",
                "the size of the pool");
        return new BorrowingGate(add(new PermitGate(label, 1, Integer.MAX_VALUE, engine.forest().timers)), ordered);
    }

    private PermitGate add(PermitGate gate) {
        gates.add(gate);
        engine.forest().announce(gate);
        return gate;
    }

    List<PermitGate> gates() {
        return gates;
    }

    @Override
    public void addFindings(Supplier<List<Finding>> source) {
        sources.add(requireNonNull(source, "source"));
    }

    @Override
    public Duration samplePeriod() {
        return Duration.ofNanos(engine.watch.samplePeriod());
    }

    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        for (Supplier<List<Finding>> source : sources) {
            try {
                findings.addAll(source.get());
            } catch (RuntimeException failure) {
                engine.forest().background.warn("A source of findings failed.", failure);
            }
        }
        Set<List<Object>> live = findings.stream().map(EngineExtensions::topicOf).collect(Collectors.toSet());
        engine.forest().reported.within(engine.watch.window(), engine.watch.now()).stream()
                .filter(finding -> !live.contains(topicOf(finding))).forEach(findings::add);
        return findings.stream().distinct().toList();
    }

    private static List<Object> topicOf(Finding finding) {
        return List.of(finding.type(), finding.subject());
    }

    @Override
    public void addTunable(Tunable tunable) {
        tunables.add(requireNonNull(tunable, "tunable"));
    }

    @Override
    public List<Tunable> tunables() {
        return Stream.concat(engine.tunables().stream(), tunables.stream()).toList();
    }

    /** Whoever makes something lists it and then tells the listeners, and this does the reverse. So none is missed. */
    @Override
    public void addListener(RuntimeListener listener) {
        engine.forest().listeners.add(listener);
        engine.gates().stream().map(PermitGate::snapshot).forEach(gate -> listener.gateAdded(gate.kind(), gate.name()));
        engine.channelNames().forEach(listener::channelAdded);
        engine.forest().rootCounters.snapshot().keySet().forEach(listener::rootKindAdded);
        engine.forest().profiles.announce(listener);
    }

    @Override
    public void decorate(String limit, LimitDecorator decorator) {
        engine.limit(limit).decorateWith(decorator);
    }

    @Override
    public LimitShare share(String limit) {
        return engine.limit(limit).share();
    }

    @Override
    public void wrapTasks(TaskWrapper wrapper) {
        engine.forest().wrappers.add(requireNonNull(wrapper, "wrapper"));
    }

    @Override
    public void decorateTasks(UnaryOperator<Runnable> decorator) {
        engine.forest().wrappers.addDecorator(requireNonNull(decorator, "decorator"));
    }

    @Override
    public void addInterruptRule(InterruptRule rule) {
        engine.forest().poller.safeWaits.add(rule);
    }

    @Override
    public List<Caller> callersInLeaves() {
        List<Caller> callers = new ArrayList<>();
        engine.forest().walk(node -> {
            if (NodeCaller.of(node) instanceof Caller caller && caller.leaf() != null) {
                callers.add(caller);
            }
            return true;
        });
        return callers;
    }

    @Override
    public ShutdownSequence shutdown() {
        return engine.shutdownSequence();
    }

    @Override
    public CancellationToken.Registration schedule(Duration delay, Runnable action) {
        Timers timers = engine.forest().timers;
        return timers.schedule(Nanos.plus(timers.now(), Nanos.of(delay)), requireNonNull(action, "action"))::cancel;
    }

    @Override
    public ThreadFactory threadFactory() {
        return engine.forest().scheduler::newThread;
    }

    @Override
    public SchedulerType schedulerType() {
        return engine.forest().scheduler.type();
    }

    @Override
    public int workers() {
        return engine.forest().scheduler.carriers().parallelism();
    }

    @Override
    public Summary summary() {
        return engine.summary();
    }

    @Override
    public RuntimeSnapshot figures() {
        return engine.snapshot(false);
    }

    @Override
    public TaskDump dumpTasks(String filter, int limit) {
        return TaskDumper.dump(engine.forest(), filter, limit);
    }

    @Override
    public @Nullable String cancelTree(String id) {
        return TreeIds.cancel(engine.forest(), id);
    }

    @Override
    public TaskDump.@Nullable Stack stackOf(long threadId) {
        return TaskDumper.stackOf(engine.forest(), threadId);
    }
}
