package dev.coppice.internal;

import dev.coppice.internal.incident.IncidentRecorder;
import dev.coppice.internal.tree.NodeCaller;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.tree.TreeIds;
import dev.coppice.internal.watchdog.SchedulerView;
import dev.coppice.internal.watchdog.TaskDumper;
import dev.coppice.internal.watchdog.WatchSettings;
import dev.coppice.internal.watchdog.Watchdog;
import dev.coppice.snapshot.Finding;
import dev.coppice.snapshot.Incident;
import dev.coppice.snapshot.RootProfile;
import dev.coppice.snapshot.RuntimeSnapshot;
import dev.coppice.snapshot.Summary;
import dev.coppice.snapshot.TaskDump;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Diagnostics;
import dev.coppice.spi.Tunable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@link Diagnostics}: it puts snapshots together from the runtime's parts. */
final class EngineDiagnostics implements Diagnostics {
    final IncidentRecorder recorder;
    private final TreeContext context;
    private final Bounds bounds;
    private final Watchdog watchdog;
    private final WatchSettings watch;
    private final SchedulerView schedulerView;
    private final Supplier<RuntimeSnapshot.State> state;
    private final List<Supplier<List<Finding>>> sources = new CopyOnWriteArrayList<>();
    private final List<Tunable> tunables = new CopyOnWriteArrayList<>();

    EngineDiagnostics(TreeContext context, Bounds bounds, Watchdog watchdog, WatchSettings watch,
            Supplier<RuntimeSnapshot.State> state) {
        this.context = context;
        this.bounds = bounds;
        this.watchdog = watchdog;
        this.watch = watch;
        this.schedulerView = new SchedulerView(context, watchdog);
        this.state = state;
        this.recorder =
                new IncidentRecorder(watchdog, watch, context.telemetry().slowTrees(), this::findings, bounds::gates);
    }

    void addFindings(Supplier<List<Finding>> source) {
        sources.add(source);
    }

    void addTunable(Tunable tunable) {
        tunables.add(tunable);
    }

    @Override
    public Summary summary() {
        return summary(watchdog.profiles());
    }

    private Summary summary(List<RootProfile> profiles) {
        return new Summary(state.get(), watchdog.saturation(), findings(profiles));
    }

    private List<Finding> findings(List<RootProfile> profiles) {
        return watchdog.diagnosis().findings(profiles, addedFindings());
    }

    @Override
    public List<Incident> incidents() {
        return recorder.incidents();
    }

    /** A source's finding takes the place of one on the same topic that was reported in passing. */
    private List<Finding> addedFindings() {
        List<Finding> findings = new ArrayList<>();
        for (Supplier<List<Finding>> source : sources) {
            try {
                findings.addAll(source.get());
            } catch (RuntimeException failure) {
                context.background().warn("A source of findings failed.", failure);
            }
        }
        Set<Finding.Id> live = findings.stream().map(Finding::id).collect(Collectors.toSet());
        Stream<Finding> reported = context.telemetry().reported().within(watch.window(), watch.now()).stream()
                .filter(finding -> !live.contains(finding.id()));
        return Stream.concat(findings.stream(), reported).toList();
    }

    @Override
    public RuntimeSnapshot figures() {
        return snapshot(false);
    }

    RuntimeSnapshot snapshot(boolean namingTasks) {
        List<RootProfile> profiles = watchdog.profiles();
        Summary summary = summary(profiles);
        return new RuntimeSnapshot(
                summary.state(),
                summary.findings(),
                summary.saturation(),
                schedulerView.snapshot(namingTasks),
                context.telemetry().tasks().counts(context.roots().abandoned()),
                bounds.blocking.snapshot(),
                bounds.compute.snapshot(),
                bounds.limitSnapshots(),
                bounds.channelSnapshots(),
                watchdog.recentStalls(),
                bounds.gates().stream().map(watchdog::snapshotOf).toList(),
                context.telemetry().profiles().rootCounts(),
                profiles);
    }

    @Override
    public Duration samplePeriod() {
        return Duration.ofNanos(watch.samplePeriod());
    }

    @Override
    public List<Tunable> tunables() {
        return Stream.concat(Tunables.of(bounds, context.telemetry().tasks()), tunables.stream()).toList();
    }

    @Override
    public List<Caller> callersInLeaves() {
        List<Caller> callers = new ArrayList<>();
        context.roots().walk(node -> {
            if (NodeCaller.ifInALeaf(node) instanceof Caller caller) {
                callers.add(caller);
            }
            return true;
        });
        return callers;
    }

    @Override
    public TaskDump dumpTasks(String filter, int limit) {
        return TaskDumper.dump(context.roots(), context.telemetry().slowTrees(), filter, limit);
    }

    @Override
    public TaskDump.@Nullable Stack stackOf(long threadId) {
        return TaskDumper.stackOf(context.roots(), threadId);
    }

    @Override
    public @Nullable String cancelTree(String id) {
        return TreeIds.cancel(context.roots(), id);
    }
}
