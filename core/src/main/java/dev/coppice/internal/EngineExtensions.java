package dev.coppice.internal;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.gate.Capacity;
import dev.coppice.internal.gate.GateLabel;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.overload.SheddingPolicy;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.GateSnapshot;
import dev.coppice.spi.ConnectionGate;
import dev.coppice.spi.Diagnostics;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.Gate;
import dev.coppice.spi.InterruptRule;
import dev.coppice.spi.LimitDecorator;
import dev.coppice.spi.LimitShare;
import dev.coppice.spi.RuntimeListener;
import dev.coppice.spi.RuntimeScheduler;
import dev.coppice.spi.ShutdownSequence;
import dev.coppice.spi.TaskWrapper;
import dev.coppice.spi.Tunable;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** The {@link Extensions}. */
record EngineExtensions(Engine engine) implements Extensions {
    @Override
    public Gate addGate(String name, int permits, String property) {
        PermitGate.checkPermits("The gate '" + name + "'", permits);
        GateLabel label = new GateLabel(
                GateSnapshot.Kind.ADMISSION, requireNonNull(name, "name"), "Raise " + property + ".", property);
        return new AdmissionGate(engine.bounds.add(new PermitGate(label, permits, 0, engine.context().timers())));
    }

    @Override
    public ConnectionGate addConnectionGate(String name, boolean ordered) {
        GateLabel label = new GateLabel(GateSnapshot.Kind.CONNECTIONS, requireNonNull(name, "name"),
                "The findings at /actuator/runtime say whether its queries are slow, or it is too small.",
                "the size of the pool");
        PermitGate gate =
                SheddingPolicy.newGate(label, new Capacity.Fixed(1), Integer.MAX_VALUE, engine.context().timers());
        if (ordered) {
            SheddingPolicy.of(gate).preferRequests();
        }
        return new BorrowingGate(engine.bounds.add(gate), ordered);
    }

    @Override
    public void addFindings(Supplier<List<Finding>> source) {
        engine.diagnostics.addFindings(requireNonNull(source, "source"));
    }

    @Override
    public void addTunable(Tunable tunable) {
        engine.diagnostics.addTunable(requireNonNull(tunable, "tunable"));
    }

    /** Whoever makes something lists it and then tells the listeners, and this does the reverse. So none is missed. */
    @Override
    public void addListener(RuntimeListener listener) {
        engine.context().telemetry().listeners().add(listener);
        engine.bounds.announce(listener);
        engine.context().telemetry().profiles().announce(listener);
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
        engine.tasks.wrappers().add(requireNonNull(wrapper, "wrapper"));
    }

    @Override
    public void decorateTasks(UnaryOperator<Runnable> decorator) {
        engine.tasks.wrappers().addDecorator(requireNonNull(decorator, "decorator"));
    }

    @Override
    public void addInterruptRule(InterruptRule rule) {
        engine.context().cancellations().poller().safeWaits.add(rule);
    }

    @Override
    public ShutdownSequence shutdown() {
        return engine.shutdown;
    }

    @Override
    public Diagnostics diagnostics() {
        return engine.diagnostics;
    }

    @Override
    public RuntimeScheduler scheduler() {
        return new EngineScheduler(engine.context().scheduler(), engine.context().timers());
    }
}
