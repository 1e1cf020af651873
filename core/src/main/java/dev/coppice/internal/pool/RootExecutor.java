package dev.coppice.internal.pool;

import static java.util.Objects.requireNonNull;

import dev.coppice.internal.task.AsyncCall;
import dev.coppice.internal.task.Launcher;
import dev.coppice.internal.task.Submission;
import dev.coppice.internal.task.TaskFuture;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.task.TaskSpec;
import dev.coppice.internal.tree.Job;
import dev.coppice.internal.util.Nanos;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An {@link ExecutorService} whose jobs are root tasks. A job joins {@link #live} and then reads the shutdown flags.
 */
public final class RootExecutor implements ExecutorService {

    private final Launcher launcher;
    private final Supplier<TaskSpec> specs;
    private final Set<JobFuture<?>> live = ConcurrentHashMap.newKeySet();
    private final CountDownLatch terminated = new CountDownLatch(1);
    private volatile boolean shutdown;
    private volatile boolean stopped;

    /** Makes an executor that asks {@code specs}, on the submitting thread, for the task of each job. */
    public RootExecutor(Launcher launcher, Supplier<TaskSpec> specs) {
        this.launcher = launcher;
        this.specs = specs;
    }

    @Override
    public void execute(Runnable command) {
        start(new JobFuture<>(Executors.callable(command), command), false, Submission.of(command));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submit(Callable<T> task) {
        return submit(task, new Submission(true, task));
    }

    private <T extends @Nullable Object> CompletableFuture<T> submit(Callable<T> task, Submission submission) {
        JobFuture<T> job = new JobFuture<>(requireNonNull(task), null);
        start(job, true, submission);
        return job;
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
        return submit(Executors.callable(task, result), Submission.of(task));
    }

    @Override
    public Future<?> submit(Runnable task) {
        return submit(Executors.callable(task), Submission.of(task));
    }

    private <T extends @Nullable Object> void start(JobFuture<T> job, boolean hasFuture, Submission submission) {
        live.add(job);
        if (shutdown) {
            job.leave();
            throw new RejectedExecutionException("This executor has been shut down.");
        }
        TaskSpec spec = specs.get().asJob(AsyncCall.submissionOr(submission));
        TaskNode<T> task;
        try {
            task = (hasFuture ? spec.observed() : spec).spawnOn(launcher, job::perform);
        } catch (RuntimeException | Error refusal) {
            job.leave();
            throw refusal;
        }
        job.node = task;
        job.follow(task, true, job::leave);
        if (stopped) {
            task.interrupt();
        }
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return invokeAll(tasks, Nanos.FOREVER, TimeUnit.NANOSECONDS);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        long start = System.nanoTime();
        List<CompletableFuture<T>> futures = new ArrayList<>();
        try {
            List.copyOf(tasks).forEach(task -> futures.add(submit(task)));
            CountDownLatch pending = new CountDownLatch(futures.size());
            whenEachCompletes(futures, (_, _) -> pending.countDown());
            pending.await(left(timeout, unit, start), TimeUnit.NANOSECONDS);
            return new ArrayList<>(futures);
        } finally {
            futures.forEach(future -> future.cancel(true));
        }
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        try {
            return invokeAny(tasks, Nanos.FOREVER, TimeUnit.NANOSECONDS);
        } catch (TimeoutException afterCenturies) {
            throw new ExecutionException(afterCenturies);
        }
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        long start = System.nanoTime();
        List<Callable<T>> bodies = List.copyOf(tasks);
        if (bodies.isEmpty()) {
            throw new IllegalArgumentException("invokeAny needs at least one task.");
        }
        CompletableFuture<T> first = new CompletableFuture<>();
        AtomicInteger hopes = new AtomicInteger(bodies.size());
        List<CompletableFuture<T>> futures = new ArrayList<>();
        try {
            bodies.forEach(body -> futures.add(submit(body)));
            whenEachCompletes(futures, (value, failure) -> {
                if (failure == null) {
                    first.complete(value);
                } else if (hopes.decrementAndGet() == 0) {
                    first.completeExceptionally(
                            failure instanceof CancellationException ? new CompletionException(failure) : failure);
                }
            });
            return first.get(left(timeout, unit, start), TimeUnit.NANOSECONDS);
        } finally {
            futures.forEach(future -> future.cancel(true));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callbacks cannot fail.
    private static <T extends @Nullable Object> void whenEachCompletes(
            List<CompletableFuture<T>> futures, BiConsumer<T, @Nullable Throwable> callback) {
        futures.forEach(future -> future.whenComplete(callback));
    }

    private static long left(long timeout, TimeUnit unit, long start) {
        return Math.max(0, unit.toNanos(timeout)) - (System.nanoTime() - start);
    }

    @Override
    public void shutdown() {
        shutdown = true;
        checkTerminated();
    }

    @Override
    public List<Runnable> shutdownNow() {
        stopped = true;
        shutdown();
        List<Runnable> neverStarted = new ArrayList<>();
        for (JobFuture<?> job : live) {
            TaskNode<?> task = job.node;
            if (task != null && task.cancelIfQueued()) {
                job.deliverCancellation();
                neverStarted.add(job.command != null ? job.command : new FutureTask<>(job.body));
            }
        }
        live.stream().map(job -> job.node).filter(Objects::nonNull).forEach(TaskNode::interrupt);
        return neverStarted;
    }

    private void checkTerminated() {
        if (shutdown && live.isEmpty()) {
            terminated.countDown();
        }
    }

    @Override
    public boolean isShutdown() {
        return shutdown;
    }

    @Override
    public boolean isTerminated() {
        return terminated.getCount() == 0;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return terminated.await(timeout, unit);
    }

    private final class JobFuture<T extends @Nullable Object> extends TaskFuture<T> {
        final Callable<T> body;
        final @Nullable Runnable command;
        volatile @Nullable TaskNode<T> node;
        // How the body ended, which a cancelled task forgets. Published by the task's end.
        private boolean returned;
        private @Nullable T value;
        private @Nullable Throwable thrown;

        JobFuture(Callable<T> body, @Nullable Runnable command) {
            this.body = body;
            this.command = command;
        }

        T perform() throws Exception {
            Job.begin();
            try {
                T result = body.call();
                value = result;
                returned = true;
                return result;
            } catch (Throwable failure) {
                thrown = failure;
                if (command != null) {
                    UncaughtFailures.report(failure);
                }
                throw failure;
            }
        }

        /** As on the JDK's executors, {@code shutdownNow} only interrupts a job: its outcome is still its own. */
        @Override
        protected void taskWasCancelled() {
            if (returned) {
                deliver(value, null);
            } else if (stopped && thrown != null) {
                deliver(null, wrap(thrown));
            } else {
                deliverCancellation();
            }
        }

        /** The future's {@code get} takes one such wrapper off. */
        @Override
        protected Throwable wrap(Throwable failure) {
            return failure instanceof CompletionException ? new CompletionException(failure) : failure;
        }

        void leave() {
            if (isCancelled() && !stopped && command instanceof Future<?> wrapped) {
                wrapped.cancel(false); // The runtime dropped it, and somebody may be waiting for it.
            }
            node = null;
            live.remove(this);
            checkTerminated();
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            return mayInterruptIfRunning ? super.cancel(true) : cancelWithQueuedTask();
        }
    }
}
