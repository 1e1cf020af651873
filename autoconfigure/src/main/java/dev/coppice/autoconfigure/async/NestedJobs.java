package dev.coppice.autoconfigure.async;

import dev.coppice.snapshot.Finding;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the jobs of a bounded executor that wait for a job of their own, which cannot start until one of them ends. */
final class NestedJobs {

    private static final ScopedValue<Job> RUNNING = ScopedValue.newInstance();

    private final Set<Submission> unstarted = ConcurrentHashMap.newKeySet();

    /** Runs a job that has its turn. Its submission is null unless another job made that. */
    void run(String name, @Nullable Submission submission, Runnable body) {
        forget(submission);
        Job job = new Job(this, name);
        try {
            ScopedValue.where(RUNNING, job).run(body);
        } finally {
            job.ended = true;
        }
    }

    /** Notes a submission, if a job of this executor makes it. It must be {@linkplain #forget forgotten} later. */
    @Nullable Submission noteSubmission(String name, Runnable task) {
        if (!RUNNING.isBound() || RUNNING.get().executor != this) {
            return null;
        }
        Submission submission = new Submission(RUNNING.get(), name, task);
        unstarted.add(submission);
        return submission;
    }

    void forget(@Nullable Submission submission) {
        if (submission != null) {
            unstarted.remove(submission);
        }
    }

    /** One for each name of a job that has waited for longer than {@code patience}. */
    List<Finding> findings(Duration patience, int bound, String property) {
        Map<String, List<Submission>> byParent = unstarted.stream().filter(each -> each.holdsUpItsParent(patience))
                .collect(Collectors.groupingBy(each -> each.parent.name, TreeMap::new, Collectors.toList()));
        return byParent.entrySet().stream().map(group -> new Finding(Finding.Type.NESTED_ASYNC_WAIT, group.getKey(),
                group.getValue().stream().map(each -> each.parent).distinct().count() + " of the executor's " + bound
                        + " threads run this job, and wait for " + group.getValue().getFirst().name
                        + ", which is queued for a thread of the same executor.",
                "When all of them do, the executor deadlocks, and a higher " + property + " only delays that. Call "
                        + "the inner method directly, or spawn it in a scope.")).toList();
    }

    private static final class Job {

        final NestedJobs executor;
        final String name;
        final Thread thread = Thread.currentThread();
        volatile boolean ended;

        Job(NestedJobs executor, String name) {
            this.executor = executor;
            this.name = name;
        }
    }

    /** A job that another has submitted, and that has not started. */
    static final class Submission {

        private final Job parent;
        private final String name;
        private final Runnable task;
        private final long since = System.nanoTime();

        /** Until then its parent is in the call, where Spring's concurrency limit makes it wait. */
        volatile boolean accepted;

        private Submission(Job parent, String name, Runnable task) {
            this.task = task;
            this.parent = parent;
            this.name = name;
        }

        private boolean holdsUpItsParent(Duration patience) {
            Object blocker = LockSupport.getBlocker(parent.thread);
            boolean atAFuture = blocker != null && blocker.getClass().getNestHost() == CompletableFuture.class;
            boolean awaited = task instanceof CompletableFuture<?> future
                    ? future.getNumberOfDependents() > 0 : task instanceof CompletableFuture.AsynchronousCompletionTask;
            return !parent.ended && System.nanoTime() - since > patience.toNanos()
                    && (!accepted || (atAFuture && awaited));
        }
    }
}
