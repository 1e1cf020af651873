package dev.coppice.autoconfigure.async;

import static java.util.Objects.requireNonNull;

import dev.coppice.TaskRuntime;
import dev.coppice.internal.Engine;
import dev.coppice.internal.pool.UncaughtFailures;
import dev.coppice.internal.task.AsyncCall;
import dev.coppice.internal.task.Launcher;
import dev.coppice.internal.task.Submission;
import dev.coppice.internal.task.TaskFactory;
import dev.coppice.internal.task.TaskFuture;
import dev.coppice.internal.task.TaskNode;
import dev.coppice.internal.task.TaskSpec;
import dev.coppice.internal.tree.Job;
import dev.coppice.internal.tree.Node;
import dev.coppice.snapshot.Finding;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** Boot's executor, with its decorators and its concurrency limit, whose threads are root tasks. */
final class RuntimeTaskExecutor extends SimpleAsyncTaskExecutor {

    /** What is being submitted, which reaches {@link #doExecute} only inside its decorators. They may submit too. */
    private static final ScopedValue<Submitted> SUBMITTED = ScopedValue.newInstance();

    private final Engine engine;
    private final @Nullable PoolBounds bounds;
    private final NestedJobs nested = new NestedJobs();
    private boolean virtual;

    RuntimeTaskExecutor(TaskRuntime runtime, @Nullable PoolBounds bounds) {
        this.engine = Engine.of(runtime);
        this.bounds = bounds;
    }

    List<Finding> findings(Duration patience) {
        return bounds == null
                ? nested.findings(patience, getConcurrencyLimit(), "spring.task.execution.simple.concurrency-limit")
                : nested.findings(patience, bounds.threads(), "spring.task.execution.pool.core-size or max-size");
    }

    /** Describes the call that {@code submission} submits, to this executor or to one of the runtime's own. */
    static @Nullable Object describing(String name, MethodInvocation submission) throws Throwable {
        boolean hasResult = Future.class.isAssignableFrom(submission.getMethod().getReturnType());
        return new AsyncCall(name, new Submission(hasResult, submission.getArguments()))
                .<@Nullable Object, Throwable>submit(submission::proceed);
    }

    @Override
    public void setVirtualThreads(boolean on) {
        super.setVirtualThreads(on);
        virtual = on;
    }

    @Override
    public void execute(Runnable task) {
        NestedJobs.Submission inner = nested.noteSubmission(AsyncCall.nameOr("async"), task);
        try {
            ScopedValue.where(SUBMITTED, new Submitted(task, inner)).run(() -> super.execute(task));
        } catch (RuntimeException | Error refusal) {
            nested.forget(inner);
            throw refusal;
        }
    }

    @Override
    protected void doExecute(Runnable decorated) {
        String name = AsyncCall.nameOr("async");
        Submitted submitted = SUBMITTED.orElse(new Submitted(decorated, null));
        NestedJobs.Submission inner = submitted.inner;
        Runnable body = bounds != null || isThrottleActive() ? () -> nested.run(name, inner, decorated) : decorated;
        TaskSpec spec = engine.root(name).undecorated().asJob(AsyncCall.submissionOr(
                submitted.task instanceof JobFuture<?> job ? job.takeSubmission() : Submission.of(submitted.task)));
        if (bounds != null) {
            Runnable giveBack = bounds.accept();
            spec.leasing(null, _ -> giveBack.run());
        }
        ThreadFactory own = virtual ? null : getThreadFactory(); // As in the superclass, virtual threads come first.
        String threadName = own == null ? nextThreadName() : null;
        Launcher launcher = own == null ? TaskFactory.VIRTUAL_THREADS : (root, _) -> own.newThread(root).start();
        TaskNode<Boolean> task = spec.spawnOn(launcher, () -> {
            if (threadName != null) {
                Thread.currentThread().setName(threadName);
            }
            if (bounds == null) {
                run(body);
            } else {
                bounds.runInTurn(() -> run(body));
            }
            return true;
        });
        if (inner != null) {
            inner.accepted = true;
            task.done().listen(() -> nested.forget(inner));
        }
        if (submitted.task instanceof JobFuture<?> job) {
            task.done().listen(() -> {
                if (!job.isDone()) { // Shutdown cancelled it before it began, or a decorator did not run it.
                    engine.context().background().run("A callback of " + task.path(), job::deliverCancellation);
                }
            });
        }
    }

    private static void run(Runnable job) {
        Job.begin();
        try {
            job.run();
        } catch (RuntimeException | Error failure) {
            UncaughtFailures.report(failure);
            throw failure;
        }
    }

    @Override
    public Future<?> submit(Runnable task) {
        return start(new JobFuture<>(Executors.callable(task), false, Submission.of(task)));
    }

    @Override
    public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
        return start(new JobFuture<>(task, false, new Submission(true, task)));
    }

    @Override
    @SuppressWarnings("NullAway") // Spring's signature says Void where it means @Nullable Void.
    public CompletableFuture<Void> submitCompletable(Runnable task) {
        return start(new JobFuture<>(Executors.<@Nullable Void>callable(task, null), true, Submission.of(task)));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
        return start(new JobFuture<>(task, true, new Submission(true, task)));
    }

    private <T extends @Nullable Object> JobFuture<T> start(JobFuture<T> job) {
        execute(job);
        return job;
    }

    private record Submitted(Runnable task, NestedJobs.@Nullable Submission inner) {}

    /** It takes hold of its task only once it runs, so that Spring's wrappers always run, and release their permit. */
    private static final class JobFuture<T extends @Nullable Object> extends TaskFuture<T> implements Runnable {
        private final boolean completable;
        private @Nullable Callable<T> body;
        private @Nullable Submission submission;

        JobFuture(Callable<T> body, boolean completable, Submission submission) {
            this.body = body;
            this.completable = completable;
            this.submission = submission;
        }

        /** A future that is kept for long must not hold on to its task. */
        Submission takeSubmission() {
            Submission taken = requireNonNull(submission);
            submission = null;
            return taken;
        }

        @Override
        public void run() {
            Callable<T> work = requireNonNull(body);
            body = null;
            Node current = Node.current();
            TaskNode<?> task = current != null && current.top() instanceof TaskNode<?> own ? own : null;
            if (task != null) {
                stops(task);
            }
            try {
                if (!isDone()) {
                    deliver(work.call(), null);
                }
            } catch (Throwable failure) {
                // Wrapped as Spring's own future wraps it. Its callbacks run before the task counts as failed.
                deliver(null, completable && failure instanceof CompletionException
                        ? failure : new CompletionException(failure));
                if (task != null) {
                    task.failObserved(failure);
                }
            }
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            return (completable || mayInterruptIfRunning) ? super.cancel(mayInterruptIfRunning) : cancelWithoutTask();
        }
    }
}
