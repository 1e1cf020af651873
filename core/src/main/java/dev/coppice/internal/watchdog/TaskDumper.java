package dev.coppice.internal.watchdog;

import static java.util.Objects.requireNonNull;

import dev.coppice.RootScope;
import dev.coppice.internal.report.SlowTrees;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.thread.Activity;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.CancelReason;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.RootRegistry;
import dev.coppice.internal.tree.ScopeRoot;
import dev.coppice.internal.tree.TreeIds;
import dev.coppice.internal.tree.TreeWalk;
import dev.coppice.internal.util.Nanos;
import dev.coppice.snapshot.TaskDump;
import dev.coppice.snapshot.TaskDump.Entry;
import dev.coppice.snapshot.TaskDump.Group;
import dev.coppice.snapshot.TaskDump.Stack;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a {@link TaskDump}. */
public final class TaskDumper {

    private static final int MAX_SHOWN = 5000;
    private static final int MAX_DEPTH = 32;
    private static final int MAX_GROUPS = 100;
    private static final Pattern SOCKET_CODE = Pattern.compile(
            "sun\\.nio\\.ch\\..*|java\\.net\\..*|jdk\\.internal\\.net\\.http\\..*|.*\\.JdkClientHttpRequest");

    private TaskDumper() {}

    /** Dumps the nodes whose name or path contains {@code filter} in any case, with all beneath them. */
    public static TaskDump dump(RootRegistry roots, SlowTrees slowTrees, String filter, int limit) {
        String wanted = filter.strip().toLowerCase(Locale.ROOT);
        Predicate<String> matches = name -> wanted.isEmpty() || name.toLowerCase(Locale.ROOT).contains(wanted);
        boolean isPath = wanted.contains(" > ");
        boolean isId = TreeIds.mayBeOne(wanted);
        Collector collector = new Collector(Math.clamp(limit, 1, MAX_SHOWN));
        List<Entry> trees = new ArrayList<>();
        Deque<Node> candidates = new ArrayDeque<>(roots.list());
        for (Node node = candidates.poll(); node != null; node = candidates.poll()) {
            boolean hasThatId = isId && node.isRoot() && TreeIds.of(node).equals(wanted);
            if (!hasThatId && !matches.test(isPath ? node.path() : node.name())) {
                node.forEachChild(candidates::push);
                continue;
            }
            if (collector.hasRoom()) {
                trees.add(collector.describe(node, node.path(), 0));
            }
            TreeWalk.from(node, collector::count);
        }
        List<Group> groups = collector.totals.entrySet().stream()
                .map(total -> new Group(total.getKey().name(), total.getKey().waitingFor(), total.getValue()))
                .sorted(Comparator.comparingInt(Group::count).reversed())
                .limit(MAX_GROUPS)
                .toList();
        int total = Math.max(collector.total, collector.shown);
        List<TaskDump.Slow> slow = slowTrees.entries().stream().filter(entry -> matches.test(entry.name())
                || wanted.startsWith(entry.name().toLowerCase(Locale.ROOT) + " > ")).toList();
        boolean truncated = collector.cut || (!collector.hasRoom() && total > collector.shown);
        return new TaskDump(total, collector.shown, truncated, groups, trees, slow);
    }

    /** The stack of the task or scope that is on the given thread, or null if none is. */
    public static @Nullable Stack stackOf(RootRegistry roots, long threadId) {
        Node node = roots.nodesOn(Set.of(threadId)).get(threadId);
        ThreadState thread = node == null ? null : node.thread();
        return node == null || thread == null
                ? null : new Stack(node.path(), List.of(thread.javaThread().getStackTrace()));
    }

    /** What a node waits for, as far as that is known without its stack; null if it runs or its inner scope does. */
    private static @Nullable String waitOf(Node node) {
        if (node.activity() instanceof Activity activity) {
            return activity.describe();
        }
        if (node instanceof TaskNode<?> task && !task.hasStarted()) {
            return "worker";
        }
        boolean blocked = node.isInnermost() && node.thread() instanceof ThreadState thread
                && thread.javaThread().getState() != Thread.State.RUNNABLE;
        return blocked ? "other" : null;
    }

    /** A platform thread in a socket call counts as runnable, so only the stack can tell. */
    private static @Nullable String closerWaitOf(Node node) {
        String known = waitOf(node);
        if (!(node.thread() instanceof ThreadState thread) || !node.isInnermost()
                || (known == null ? thread.javaThread().isVirtual() : !known.equals("other"))) {
            return known;
        }
        boolean socket = Stream.of(thread.javaThread().getStackTrace()).limit(12)
                .anyMatch(frame -> SOCKET_CODE.matcher(frame.getClassName()).matches()
                        && !frame.getClassName().contains("File"));
        return socket ? "socket" : known;
    }

    private record Key(String name, @Nullable String waitingFor) {}

    private static final class Collector {
        final Map<Key, Integer> totals = new HashMap<>();
        final int limit;
        int total;
        int shown;
        boolean cut;

        Collector(int limit) {
            this.limit = limit;
        }

        boolean hasRoom() {
            return shown < limit;
        }

        boolean count(Node node) {
            total++;
            totals.merge(new Key(node.name(), waitOf(node)), 1, Integer::sum);
            return true;
        }

        Entry describe(Node node, @Nullable String path, int depth) {
            shown++;
            List<Node> below = new ArrayList<>();
            node.forEachChild(below::add);
            List<Entry> children = new ArrayList<>();
            for (Node child : below.reversed()) {
                if (!hasRoom() || depth == MAX_DEPTH) {
                    cut = true;
                    break;
                }
                children.add(describe(child, null, depth + 1));
            }
            long left = node.remaining();
            return new Entry(
                    path != null || node.rootScope() != null ? TreeIds.of(node) : null,
                    node.name(),
                    path,
                    kindOf(node),
                    node.rootScope() instanceof ScopeRoot root
                            ? new TaskDump.Root(requireNonNull(root.kind()), root.priority(), root.tenant())
                            : null,
                    node.thread() instanceof ThreadState thread ? Long.valueOf(thread.javaThread().threadId()) : null,
                    Duration.ofNanos(node.age()),
                    left == Nanos.FOREVER ? null : Duration.ofNanos(left),
                    closerWaitOf(node),
                    node.cancelReason() instanceof CancelReason reason ? reason.cause() : null,
                    children);
        }

        private static String kindOf(Node node) {
            if (node instanceof TaskNode<?> task) {
                return task.isAbandoned() ? "abandoned" : task.isService() ? "service" : "task";
            }
            return node.rootScope() instanceof ScopeRoot root && RootScope.REQUEST.equals(root.kind())
                    ? "request" : node.isShield() ? "shield" : "scope";
        }
    }
}
