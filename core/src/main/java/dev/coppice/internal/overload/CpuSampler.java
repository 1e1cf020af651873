package dev.coppice.internal.overload;

import com.sun.management.OperatingSystemMXBean;
import dev.coppice.SchedulerType;
import dev.coppice.internal.scheduler.Carriers;
import dev.coppice.internal.scheduler.JdkCarriers;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.tree.TreeWalk;
import dev.coppice.internal.util.ErrorSurvival;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The thread that samples which trees are on the processors, for the {@link CpuGate}. A virtual thread has no CPU time
 * to read, and a platform thread's is that of many requests. It is not the watchdog, because it takes locks.
 */
final class CpuSampler {

    private static final long BUSY_TICK = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long IDLE_TICK = 2 * BUSY_TICK;
    /** It looks at the newest trees first, since the oldest are the likeliest to be parked. */
    private static final int MAX_NODES = 4096;

    final CpuGate cpu;
    private final TreeContext context;
    private final int processors = Runtime.getRuntime().availableProcessors();
    private final RouteCosts costs = new RouteCosts();
    private final List<Carriers> carriers;
    private volatile boolean stopped;

    CpuSampler(TreeContext context) {
        this.context = context;
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        this.cpu = new CpuGate(
                processors, new ColdStart(processors, system::getProcessCpuTime, System.nanoTime()), context.timers());
        this.carriers = context.scheduler().type() == SchedulerType.JDK
                ? List.of(context.scheduler().carriers()) : List.of(context.scheduler().carriers(), new JdkCarriers());
    }

    void start() {
        Thread.ofPlatform().daemon().name("coppice-cpu").inheritInheritableThreadLocals(false).start(this::keepWatch);
    }

    void stop() {
        stopped = true;
    }

    private void keepWatch() {
        long tick = IDLE_TICK;
        while (!stopped || cpu.gate().waiting() > 0) {
            try {
                Thread.interrupted();
                LockSupport.parkNanos(this, tick);
                tick = look(tick) ? BUSY_TICK : IDLE_TICK;
            } catch (Throwable failure) {
                ErrorSurvival.report(failure);
                ErrorSurvival.awaitMemory();
            }
        }
    }

    private boolean look(long elapsed) {
        Set<AdmissionTicket> blockedHolders = new HashSet<>();
        List<Sighting> ready = readyThreads(blockedHolders);
        List<Route> routes = new ArrayList<>();
        int running = 0;
        int mounted = 0;
        for (Sighting seen : ready) {
            boolean runs = !seen.thread.isVirtual() || isMounted(seen.thread);
            running += runs ? 1 : 0;
            mounted += runs && seen.thread.isVirtual() ? 1 : 0;
            if (AdmissionTicket.of(seen.node.root()) instanceof AdmissionTicket ticket) {
                if (runs) {
                    routes.add(ticket.route);
                }
                blockedHolders.remove(ticket);
            }
        }
        costs.add(elapsed, routes, elapsed * Math.min(1, (double) processors / Math.max(1, running)));
        long unstarted = carriers.stream().mapToLong(Carriers::injectDepth).sum();
        return cpu.adjust(System.nanoTime(), running, Math.max(ready.size(), running + unstarted),
                blockedHolders.size(), mounted >= context.scheduler().carriersOfRequests().parallelism());
    }

    /** The threads of trees that are running, or ready to. On the way, it collects the gate's holders. */
    private List<Sighting> readyThreads(Set<AdmissionTicket> holders) {
        List<Sighting> virtual = new ArrayList<>();
        List<Sighting> platform = new ArrayList<>();
        int[] visits = {0};
        Predicate<Node> visitor = node -> {
            if (AdmissionTicket.of(node.root()) instanceof AdmissionTicket ticket && ticket.hasCpuPermit()) {
                holders.add(ticket);
            }
            if (node.isInnermost() && node.thread() instanceof ThreadState state
                    && state.javaThread().getState() == Thread.State.RUNNABLE) {
                (state.javaThread().isVirtual() ? virtual : platform).add(new Sighting(node, state.javaThread()));
            }
            return ++visits[0] < MAX_NODES;
        };
        for (Node root : context.roots().list().reversed()) {
            if (!TreeWalk.from(root, visitor)) {
                break;
            }
        }
        virtual.addAll(outsideNativeCalls(platform));
        return virtual;
    }

    /** A platform thread that waits on a socket is {@code RUNNABLE} too. Without frames, asking takes no safepoint. */
    private static List<Sighting> outsideNativeCalls(List<Sighting> threads) {
        if (threads.isEmpty()) {
            return threads;
        }
        ThreadInfo[] answers = ManagementFactory.getThreadMXBean()
                .getThreadInfo(threads.stream().mapToLong(seen -> seen.thread.threadId()).toArray(), 0);
        return IntStream.range(0, answers.length).filter(i -> answers[i] != null && !answers[i].isInNative())
                .mapToObj(threads::get).toList();
    }

    /** Only its description, which then ends in its carrier's name, tells a mounted thread from a queued one. */
    private static boolean isMounted(Thread virtual) {
        return virtual.toString().contains("]/runnable@");
    }

    private record Sighting(Node node, Thread thread) {}
}
