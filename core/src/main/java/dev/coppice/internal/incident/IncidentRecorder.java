package dev.coppice.internal.incident;

import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.report.SlowTrees;
import dev.coppice.internal.util.ErrorSurvival;
import dev.coppice.internal.watchdog.Congestion;
import dev.coppice.internal.watchdog.WatchSettings;
import dev.coppice.internal.watchdog.Watchdog;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.Incident;
import dev.coppice.snapshot.RootProfile;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Asks for the findings each second, logs them, and keeps the incidents. It has a platform thread of its own: the
 * watchdog must not log or take a lock, and a virtual thread would queue behind the overload that it is to record.
 */
public final class IncidentRecorder implements AutoCloseable {

    private static final long LONGEST_TICK = TimeUnit.SECONDS.toNanos(1);

    private final Watchdog watchdog;
    private final Function<List<RootProfile>, List<Finding>> findings;
    private final Supplier<List<PermitGate>> gates;
    private final SlowTrees slowTrees;
    private final long tick;
    private final Incidents incidents;
    private final FindingLog log = new FindingLog();
    private final CountDownLatch closed = new CountDownLatch(1);

    public IncidentRecorder(Watchdog watchdog, WatchSettings settings, SlowTrees slowTrees,
            Function<List<RootProfile>, List<Finding>> findings, Supplier<List<PermitGate>> gates) {
        this.watchdog = watchdog;
        this.findings = findings;
        this.gates = gates;
        this.slowTrees = slowTrees;
        this.tick = Math.min(LONGEST_TICK, settings.samplePeriod());
        this.incidents = new Incidents(Duration.ofNanos(settings.window()), watchdog::profilesFromThisWindow);
    }

    public void start() {
        Thread.ofPlatform().daemon().name("coppice-incidents").inheritInheritableThreadLocals(false).start(this::run);
    }

    private void run() {
        while (closed.getCount() > 0) {
            try {
                if (!closed.await(tick, TimeUnit.NANOSECONDS)) {
                    Moment moment = look();
                    incidents.update(moment);
                    log.update(moment.findings(), moment.at());
                }
            } catch (InterruptedException _) {
                // Only closing ends it.
            } catch (Throwable failure) {
                ErrorSurvival.report(failure);
                ErrorSurvival.awaitMemory();
            }
        }
    }

    private Moment look() {
        List<RootProfile> profiles = watchdog.profiles();
        List<Finding> found = findings.apply(profiles);
        List<PermitGate> all = gates.get();
        Map<List<Object>, Congestion> congestions = new HashMap<>();
        for (PermitGate gate : all) {
            if (watchdog.diagnosis().congestionAt(gate) instanceof Congestion look) {
                congestions.put(GateSeries.keyOf(gate.label().kind(), gate.name()), look);
            }
        }
        return new Moment(Instant.now(), found, profiles, all.stream().map(PermitGate::snapshot).toList(), congestions,
                found.isEmpty() ? List.of() : slowTrees.entries());
    }

    /** Returns the last incidents, newest first. */
    public List<Incident> incidents() {
        return incidents.list();
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
