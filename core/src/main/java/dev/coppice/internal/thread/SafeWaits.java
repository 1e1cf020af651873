package dev.coppice.internal.thread;

import static java.util.Objects.requireNonNull;

import dev.coppice.spi.InterruptRule;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * The waits in which an interrupt is known to do no harm. A thread that is anywhere else is left alone: its flag would
 * go off later, in code that may close a channel or a connection which others share.
 */
public final class SafeWaits {

    // Each of these is matched with the JDK's frames at the top of a stack, as "SimpleClassName.method".
    private static final Pattern UNINTERRUPTIBLE = Pattern.compile(".*Lock\\.lock|.*Uninterruptibly");
    private static final Pattern SLEEP = Pattern.compile("Thread\\.sleep");
    private static final Pattern LOCK = Pattern.compile(
            ".*Lock\\.(\\w+Interruptibly|try\\w*Lock)|Semaphore\\.(acquire|tryAcquire)");
    private static final Pattern CHANNEL_READ = Pattern.compile(
            "((Server)?Socket|Datagram)ChannelImpl\\.(impl|blocking)?(?i:read|receive|connect|accept)");
    private static final Pattern SOCKET_READ = Pattern.compile("NioSocketImpl\\.(read|connect|accept)");
    private static final Pattern HTTP_CLIENT = Pattern.compile(
            "HttpClientImpl\\.send|ResponseSubscribers\\$HttpResponseInputStream\\.read");
    private static final Pattern FUTURE = Pattern.compile("(CompletableFuture|FutureTask|ForkJoinTask)\\.get"
            + "|CountDownLatch\\.await|.*\\$ConditionObject\\.await(Nanos|Until)?|Object\\.wait|Thread\\.join"
            + "|(Synchronous|LinkedTransfer)Queue\\.\\w+|Exchanger\\.exchange|Phaser\\.awaitAdvanceInterruptibly"
            + "|ThreadFlock\\.awaitAll");

    /** Libraries that survive an interrupt at a future, a latch or a queue. */
    private static final List<String> SURVIVORS = List.of(
            "reactor.core.publisher.Blocking", "okhttp3.", "okio.", "feign.", "org.eclipse.jetty.client.",
            "org.springframework.http.client.", "org.springframework.aop.interceptor.AsyncExecutionInterceptor",
            "org.springframework.util.ConcurrencyThrottleSupport", "io.github.resilience4j.",
            "org.apache.commons.pool2.");
    /** The same, for those that park the thread themselves. */
    private static final List<String> PARKING_SURVIVORS =
            List.of("io.grpc.stub.", "kotlinx.coroutines.BlockingCoroutine");

    private final ApplicationCode application = new ApplicationCode();
    private final List<InterruptRule> rules = new CopyOnWriteArrayList<>();

    public void add(InterruptRule rule) {
        rules.add(requireNonNull(rule, "rule"));
    }

    /** Returns true if the thread of {@code work} is owed an interrupt, and is in a safe wait at this moment. */
    boolean holdsNow(Thread thread, Work work, Cleanup cleanup) {
        Thread.State state = thread.getState();
        Object blocker = LockSupport.getBlocker(thread);
        boolean due = cleanup.isInterruptDue();
        if (due ? !mayWait(thread, state) : !(cleanup.interruptsSleep() && state == Thread.State.TIMED_WAITING)) {
            return false; // This saves taking its stack.
        }
        List<StackTraceElement> stack = List.of(thread.getStackTrace());
        return (due || calls(stack, Stacks.firstOutsideTheJdk(stack), SLEEP)) && include(thread, state, stack)
                && work.acceptsInterrupt(stack, cleanup.isNoticed())
                && (state != Thread.State.RUNNABLE || cleanup.hasRested(cpuTimeOf(thread)))
                && thread.getState() == state && LockSupport.getBlocker(thread) == blocker;
    }

    /** A platform thread looks the same in a read and after it. Only this shows that it has stayed there. */
    private static long cpuTimeOf(Thread thread) {
        return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId());
    }

    private static boolean mayWait(Thread thread, Thread.State state) {
        return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING
                || (state == Thread.State.RUNNABLE && !thread.isVirtual());
    }

    /** Returns true if a thread with this state and stack may be interrupted. The first row that fits applies. */
    private boolean include(Thread thread, Thread.State state, List<StackTraceElement> stack) {
        int caller = Stacks.firstOutsideTheJdk(stack);
        if (caller == stack.size() || calls(stack, caller, UNINTERRUPTIBLE)
                || isWrappedUninterruptibly(stack, caller)) {
            return false;
        }
        boolean parked = state != Thread.State.RUNNABLE;
        if (parked && (calls(stack, caller, SLEEP) || calls(stack, caller, LOCK))) {
            return true;
        }
        boolean reads = (calls(stack, caller, CHANNEL_READ) && (parked || stack.getFirst().isNativeMethod()))
                || (calls(stack, caller, SOCKET_READ) && thread.isVirtual());
        String owner = stack.get(caller).getClassName();
        if (!reads && !(parked && calls(stack, caller, FUTURE))) {
            return parked && PARKING_SURVIVORS.stream().anyMatch(owner::startsWith);
        }
        for (InterruptRule rule : rules) {
            InterruptRule.Verdict verdict = rule.judge(stack.subList(caller, stack.size()));
            if (verdict != InterruptRule.Verdict.ABSTAIN) {
                return verdict == InterruptRule.Verdict.INTERRUPT;
            }
        }
        return reads || calls(stack, caller, HTTP_CLIENT) || SURVIVORS.stream().anyMatch(owner::startsWith)
                || application.includes(owner, thread.getContextClassLoader());
    }

    /** Guava's helpers, and their like, wait again and set the flag when they return. */
    private static boolean isWrappedUninterruptibly(List<StackTraceElement> stack, int caller) {
        return stack.get(caller).getMethodName().contains("Uninterruptibl");
    }

    private static boolean calls(List<StackTraceElement> stack, int caller, Pattern wait) {
        return stack.subList(0, caller).stream().map(Stacks::shortName).anyMatch(wait.asMatchPredicate());
    }
}
