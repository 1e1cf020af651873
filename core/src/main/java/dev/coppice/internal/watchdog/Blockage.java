package dev.coppice.internal.watchdog;

import dev.coppice.internal.thread.Stacks;
import dev.coppice.internal.thread.ThreadState;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a stack says of a thread that goes on after its cancellation.
 *
 * @param evidence a sentence that names the line, or nothing
 */
record Blockage(String evidence, String remedy) {

    private static final String IN_GENERAL = "Let interrupts and TaskCancelledException propagate, call "
            + "Tasks.checkpoint() in loops, or stop a library's call with Tasks.onCancel.";

    /** The JDK's waits that no interrupt ends, and what to call instead. */
    private static final Map<String, String> INSTEAD = Map.of(
            "CompletableFuture.join", "get(), or spawn the work in a scope and join its Task",
            "ForkJoinTask.join", "get(), or spawn the work in a scope and join its Task",
            "ReentrantLock.lock", "lockInterruptibly()",
            "ReentrantReadWriteLock$ReadLock.lock", "lockInterruptibly()",
            "ReentrantReadWriteLock$WriteLock.lock", "lockInterruptibly()",
            "Semaphore.acquireUninterruptibly", "acquire(), or use a Limit");

    static Blockage of(@Nullable ThreadState state) {
        Thread thread = state == null ? null : state.javaThread();
        boolean atAMonitor = thread != null && thread.getState() == Thread.State.BLOCKED;
        List<StackTraceElement> stack = thread == null ? List.of() : List.of(thread.getStackTrace());
        int own = Stacks.firstOutsideTheJdk(stack);
        if (own == stack.size()) {
            return new Blockage("", IN_GENERAL);
        }
        StackTraceElement line = stack.get(own);
        if (atAMonitor) {
            return new Blockage(" It waits to enter synchronized code, at " + line + ".", "No interrupt ends that "
                    + "wait. Use a ReentrantLock and call lockInterruptibly(), or use a Limit with one permit.");
        }
        String called = own == 0 ? "" : Stacks.shortName(stack.get(own - 1));
        return INSTEAD.get(called) instanceof String instead
                ? new Blockage(" It waits in " + called + "(), at " + line + ".",
                        "No interrupt ends that wait. Call " + instead + ".")
                : new Blockage(" It is at " + line + ".", IN_GENERAL);
    }
}
