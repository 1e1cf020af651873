package dev.coppice.internal.watchdog;

import dev.coppice.internal.gate.Bound;
import dev.coppice.internal.gate.GatePermit;
import dev.coppice.internal.gate.PermitGate;
import dev.coppice.internal.overload.AdmissionControl;
import dev.coppice.internal.pool.ThreadPool;
import dev.coppice.internal.report.Awaited;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.HeldResource;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.thread.Wait;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.RootRegistry;
import dev.coppice.internal.tree.TreeWalk;
import dev.coppice.internal.util.Log;
import dev.coppice.snapshot.TaskDump;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who holds a gate's permits at one moment, and who waits for them, by the names of their roots.
 *
 * @param awaited what most of the holders wait for, if they agree and Coppice sees it
 * @param stuckFor for how long every permit has been held, as far as that is known
 */
public record Occupancy(
        int waiting, List<TaskDump.Group> holders, List<TaskDump.Group> waiters, @Nullable Dependency awaited,
        long stuckFor) {

    private static final int LISTED = 5;
    /** A request is admitted just before its root begins. */
    private static final long BEFORE_THE_ROOT = TimeUnit.MILLISECONDS.toNanos(50);
    private static final String UNSEEN = "outside any tree";

    /** Looks at some gates, in one walk of the trees. */
    static Map<PermitGate, Occupancy> of(RootRegistry roots, List<PermitGate> gates) {
        Map<Object, Tally> byGate = new HashMap<>();
        Map<Awaited, Tally> byWait = new HashMap<>();
        for (PermitGate gate : gates) {
            byWait.put(waitAt(gate), byGate.computeIfAbsent(gate, _ -> new Tally(gate)));
        }
        Set<HeldResource> seen = new HashSet<>();
        roots.walk(node -> {
            if (node.activity() instanceof Activity activity && byWait.get(Awaited.of(activity)) instanceof Tally at) {
                at.waiters.merge(AdmissionControl.nameOf(node.root()), 1, Integer::sum);
            }
            if (node.isInnermost() && node.thread() instanceof ThreadState thread) {
                Consumer<HeldResource> count = held -> {
                    Object gate = held.resource() instanceof ThreadPool pool ? pool.gate() : held.resource();
                    if (byGate.get(gate) instanceof Tally at && seen.add(held)) { // A task inherits its spawner's.
                        at.addHolder(node, held);
                    }
                };
                HeldResource.forEach(thread.held(), count);
                HeldResource.forEach(thread.taken(), held -> {
                    if (wasTakenFor(node, (GatePermit) held)) {
                        count.accept(held);
                    }
                });
            }
            return true;
        });
        return byGate.values().stream().collect(Collectors.toMap(tally -> tally.gate, Tally::sum));
    }

    /** Returns what a wait at {@code gate} is called. */
    static Awaited waitAt(PermitGate gate) {
        return new Awaited(gate.kind().word, gate.name());
    }

    /** A pooled thread may list what an earlier request has left open. */
    private static boolean wasTakenFor(Node node, GatePermit permit) {
        PermitGate gate = (PermitGate) permit.resource();
        long lead = gate.kind() == Bound.Kind.ADMISSION ? BEFORE_THE_ROOT : 0;
        return gate.clock().now() - permit.grantedAt <= node.top().age() + lead;
    }

    /** Returns what a node waits for or, if that is a child, what the first of those does. */
    static @Nullable Dependency dependencyOf(Node node) {
        List<Dependency> found = new ArrayList<>();
        TreeWalk.from(node, each -> {
            if (each.activity() instanceof Activity activity && !activity.kind().equals("child")) {
                found.add(new Dependency(Awaited.of(activity), Sort.of(activity)));
            }
            return found.isEmpty();
        });
        return found.isEmpty() ? null : found.getFirst();
    }

    /** Returns a sentence about the holders that begins with a space, or nothing. */
    String describeHolders() {
        if (holders.isEmpty() || holders.getFirst().name().equals(UNSEEN)) {
            return "";
        }
        return " Its permits were held by " + holders.stream().limit(2)
                .map(group -> group.count() + " of " + Log.printable(group.name())
                        + (group.waitingFor() == null ? "" : ", waiting for " + group.waitingFor()))
                .collect(Collectors.joining("; and ")) + ".";
    }

    /** What a holder waits for. */
    record Dependency(Awaited awaited, Sort sort) {}

    /** A gate, a call out of the process, or something else such as a sleep. */
    enum Sort {
        GATE, CALL, OTHER;

        static Sort of(Activity activity) {
            return Stream.of(Bound.Kind.values())
                    .anyMatch(kind -> kind != Bound.Kind.CHANNEL && kind.word.equals(activity.kind())) ? GATE
                    : activity instanceof Wait ? OTHER : CALL;
        }
    }

    private record Holder(String name, @Nullable Dependency dependency) {}

    private static final class Tally {
        final PermitGate gate;
        final Map<String, Integer> waiters = new HashMap<>();
        private final Map<Holder, Integer> holders = new HashMap<>();
        private final int inUse;
        private int found;
        private long youngest = Long.MAX_VALUE;

        Tally(PermitGate gate) {
            this.gate = gate;
            this.inUse = gate.inUse();
        }

        void addHolder(Node node, HeldResource held) {
            holders.merge(new Holder(AdmissionControl.nameOf(node.root()), dependencyOf(node)), 1, Integer::sum);
            found++;
            youngest = Math.min(youngest, held instanceof GatePermit own ? gate.clock().now() - own.grantedAt : 0);
        }

        Occupancy sum() {
            Map<Dependency, Integer> byDependency = new HashMap<>();
            List<TaskDump.Group> groups = new ArrayList<>();
            holders.forEach((holder, count) -> {
                Dependency on = holder.dependency;
                groups.add(new TaskDump.Group(holder.name, on == null ? null : on.awaited.describe(), count));
                if (on != null) {
                    byDependency.merge(on, count, Integer::sum);
                }
            });
            int unseen = Math.min(inUse, gate.inUse()) - found;
            if (unseen > found) { // Fewer may only have changed hands during the walk.
                groups.add(new TaskDump.Group(UNSEEN, null, unseen));
            }
            return new Occupancy(gate.waiting(), largest(groups.stream()),
                    largest(waiters.entrySet().stream()
                            .map(each -> new TaskDump.Group(each.getKey(), null, each.getValue()))),
                    byDependency.entrySet().stream().filter(each -> 2 * each.getValue() > Math.max(found, unseen))
                            .map(Map.Entry::getKey).findAny().orElse(null),
                    Math.max(gate.stalledFor(), found >= gate.capacity() ? youngest : 0));
        }

        private static List<TaskDump.Group> largest(Stream<TaskDump.Group> groups) {
            return groups.sorted(Comparator.comparingInt(TaskDump.Group::count).reversed()
                    .thenComparing(TaskDump.Group::name)).limit(LISTED).toList();
        }
    }
}
