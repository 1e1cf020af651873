package dev.coppice.internal.tree;

import dev.coppice.CancelCause;
import dev.coppice.OverloadedException;
import dev.coppice.internal.report.Refusals;
import dev.coppice.internal.thread.BackgroundActions;
import dev.coppice.internal.thread.ThreadState;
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

/** The live trees of one runtime. A shutdown drains it, cancels what is left, and closes it. */
public final class RootRegistry {
    private static final int UNJOINED_ROOTS = 1024;

    private final BackgroundActions background;
    private final Children roots = new Children();
    private final UnjoinedFailures unjoinedFailures = new UnjoinedFailures(UNJOINED_ROOTS);
    private final AtomicInteger abandoned = new AtomicInteger();
    private final LongAdder late = new LongAdder();
    private volatile @Nullable LongAdder ended;
    private volatile boolean cancelling;

    public RootRegistry(BackgroundActions background) {
        this.background = background;
    }

    /** Links a node, or throws. Pairs with {@link #cancelAll}, which sets its flag and then reads the list. */
    public void add(Node node, Children.Link link) {
        if ((cancelling && !isSpared(node)) || !roots.add(link)) {
            late.increment();
            OverloadedException refusal = Refusals.explain(OverloadedException.Reason.SHUTDOWN, "shutdown",
                    "The runtime has shut down, or its time to drain is over", node.name(),
                    "coppice.shutdown.timeout", "Start work earlier, or raise coppice.shutdown.timeout.");
            background.warn(String.valueOf(refusal.getMessage()), null); // Its caller may well swallow it.
            throw refusal;
        }
        if (cancelling && yieldsToShutdown(node) && node.cancel(CancelReason.of(CancelCause.SHUTDOWN, node))) {
            late.increment();
        }
    }

    public void remove(Node node, Children.Link link) {
        if (ended instanceof LongAdder counter && (!cancelling || isSpared(node))) {
            counter.increment();
        }
        roots.remove(link);
    }

    /** An abandoned task, and a scope in another runtime's tree, are listed here without being roots. */
    private static boolean isSpared(Node node) {
        return node.isRoot() && node.root().isSpared();
    }

    private static boolean yieldsToShutdown(Node node) {
        return !node.isRoot() || node.root().yieldToShutdown();
    }

    /** Lists a task that its scope no longer waits for, and returns false if the registry is closed. */
    public boolean addAbandoned(Children.Link link) {
        boolean added = roots.add(link);
        if (added) {
            abandoned.incrementAndGet();
        }
        return added;
    }

    public void removeAbandoned(Children.Link link) {
        abandoned.decrementAndGet();
        roots.remove(link);
    }

    public int abandoned() {
        return abandoned.get();
    }

    /** Returns the root tasks that have failed, and may yet be joined. */
    public UnjoinedFailures unjoinedFailures() {
        return unjoinedFailures;
    }

    /** Returns the top of each live tree, oldest first. */
    public List<Node> list() {
        List<Node> live = new ArrayList<>();
        roots.forEach(live::add);
        return live.reversed();
    }

    public int size() {
        return roots.size();
    }

    /** Visits every live node, until {@code visitor} returns false. */
    public void walk(Predicate<Node> visitor) {
        for (Node top : list()) {
            if (!TreeWalk.from(top, visitor)) {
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

    /** From now on, counts the roots that end before the shutdown has cancelled them. */
    public LongAdder countEndingRoots() {
        LongAdder counter = new LongAdder();
        ended = counter;
        return counter;
    }

    /** Lets go of the tree that the caller is in, so that a shutdown which it starts does not wait for itself. */
    public void disownCallersTree() {
        for (Node node = Node.current(); node != null; node = node.parent) {
            if (node.parent == null || node.parent.context.roots() != this) {
                roots.disown(node);
            }
        }
    }

    /** Refuses new roots, cancels the live ones that are not spared, and returns how many those were. */
    public int cancelAll() {
        cancelling = true;
        List<Node> live = list().stream().filter(RootRegistry::yieldsToShutdown).toList();
        live.forEach(node -> node.cancel(CancelReason.of(CancelCause.SHUTDOWN, node)));
        return live.size();
    }

    boolean isCancelling() {
        return cancelling;
    }

    /** Returns how many roots came too late for the shutdown's drain. */
    public long lateRoots() {
        return late.sum();
    }

    /** Refuses new roots if there is none left, and returns true if that is so. */
    public boolean tryClose() {
        return roots.tryClose();
    }
}
