package dev.coppice.internal.watchdog;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.coppice.internal.scheduler.CarrierStats;
import dev.coppice.internal.scheduler.Carriers;
import dev.coppice.internal.scheduler.Heartbeats;
import dev.coppice.internal.scheduler.JdkCarriers;
import dev.coppice.internal.scheduler.MountedThread;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.RootRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stalls of one set of carriers, and keeps a spare for each while work waits. For the watchdog's thread only.
 *
 * <p>A Coppice worker counts its runs, so a stall is a count that does not move. The JDK's carriers count nothing:
 * there, it is one virtual thread in all {@link CarrierSightings}, with no Coppice wait or yield in between.
 */
final class StallWatch {

    private final RootRegistry roots;
    private final Carriers carriers;
    private final WatchSettings settings;
    private final Stalls stalls;
    private final CarrierSightings sightings;
    private final ClassLoading loading;
    private Map<Thread, Run> runs = Map.of();

    StallWatch(RootRegistry roots, Carriers carriers, WatchSettings settings, Stalls stalls, ClassLoading loading) {
        this.sightings = new CarrierSightings(
                MountedThread::on, carriers instanceof JdkCarriers jdk ? jdk.heartbeats : new Heartbeats());
        this.loading = loading;
        this.roots = roots;
        this.carriers = carriers;
        this.settings = settings;
        this.stalls = stalls;
    }

    /** Takes one look, and says whether anything was running. */
    boolean check(long now) {
        // The JDK does not count a carrier as busy while it blocks on a pipe or a file.
        boolean worthALook = carriers.isBusy() || !runs.isEmpty();
        List<CarrierStats> running =
                worthALook ? carriers.stats().stream().filter(CarrierStats::isRunning).toList() : List.of();
        Map<Thread, Run> previous = runs;
        Map<Thread, Long> identities = identify(running, now);
        runs = new HashMap<>();
        identities.forEach((carrier, identity) -> {
            Run run = previous.get(carrier);
            runs.put(carrier, run != null && run.continues(identity) ? run : new Run(identity, now));
        });
        lookUpLongRuns(now);
        previous.forEach((thread, run) -> {
            if (runs.get(thread) != run && run.stall != null) {
                run.stall.end();
            }
        });
        rescue(now);
        runs.forEach((thread, run) -> run.report(thread, now));
        return !running.isEmpty();
    }

    private Map<Thread, Long> identify(List<CarrierStats> running, long now) {
        Map<Thread, Long> counts = running.stream().collect(toMap(CarrierStats::thread, CarrierStats::run));
        if (carriers instanceof JdkCarriers) {
            return sightings.look(now, counts.keySet(), carriersWhere(run -> run.stall != null), carriers.steals());
        }
        return counts;
    }

    private void lookUpLongRuns(long now) {
        Set<Thread> due = carriersWhere(run -> run.needsLookUp(now));
        Map<Thread, MountedThread> mounted = MountedThread.on(due);
        Map<Long, Node> nodes = roots.nodesOn(mounted.values().stream().map(MountedThread::id).collect(toSet()));
        runs.forEach((carrier, run) -> {
            if (due.contains(carrier)) {
                run.belongsTo(mounted.get(carrier), nodes);
            }
        });
    }

    private Set<Thread> carriersWhere(Predicate<Run> test) {
        return runs.entrySet().stream().filter(run -> test.test(run.getValue())).map(Map.Entry::getKey)
                .collect(toSet());
    }

    /** Once one run is a stall, a run that has lasted from one look to the next is taken for another. */
    private void rescue(long now) {
        boolean stalled = runs.values().stream().anyMatch(run -> now - run.since >= settings.stallThreshold());
        int held = stalled ? (int) runs.values().stream().filter(run -> run.since < now).count() : 0;
        int wanted = held == 0 ? 0 : Math.min(held, allowedSpares());
        int spares = carriers.spares();
        if (wanted < spares || (wanted > spares && carriers.hasWaitingWork())) {
            try {
                carriers.setSpares(wanted);
            } catch (OutOfMemoryError _) {
                // The JVM logs that it was refused a thread. The stall must still be reported; the next look asks anew.
            }
        }
    }

    /** A blocked carrier takes up a place in its scheduler, but no CPU. So its spare comes on top of the limit. */
    private int allowedSpares() {
        return settings.maxSpares() == 0 ? 0 : settings.maxSpares() + carriers.blocked();
    }

    int spares() {
        return carriers.spares();
    }

    void dismissSpares() {
        carriers.setSpares(0);
    }

    private final class Run {
        final long identity;
        final long since;
        final long loadingBefore = loading.total();
        boolean lookedUp;
        @Nullable MountedThread mounted;
        @Nullable ThreadState state;
        int turns;
        Stalls.@Nullable Stall stall;

        Run(long identity, long now) {
            this.identity = identity;
            this.since = now;
        }

        boolean continues(long current) {
            return current == identity && (state == null || state.turns() == turns);
        }

        /** Halfway to a stall, and again before the report if no task was found: it may only just have started. */
        boolean needsLookUp(long now) {
            return state == null && stall == null && now - since >= settings.stallThreshold() / (lookedUp ? 1 : 2);
        }

        void belongsTo(@Nullable MountedThread thread, Map<Long, Node> nodes) {
            if (mounted != null && (thread == null || thread.id() != mounted.id())) {
                return; // The run has just ended, and its successor is not to blame.
            }
            lookedUp = true;
            mounted = thread;
            Node node = thread == null ? null : nodes.get(thread.id());
            state = node == null ? null : node.thread();
            turns = state == null ? 0 : state.turns();
        }

        void report(Thread carrier, long now) {
            long held = now - since;
            long excused = Math.min(loading.total() - loadingBefore, ClassLoading.MOST_EXCUSED);
            if (stall != null) {
                stall.lasted(held);
            } else if (held - excused >= settings.stallThreshold() && mounted != null) {
                stall = stalls.begin(carrier, mounted, state, held);
            }
        }
    }
}
