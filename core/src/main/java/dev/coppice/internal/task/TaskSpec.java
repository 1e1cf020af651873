package dev.coppice.internal.task;

import static java.util.Objects.requireNonNull;

import dev.coppice.OverloadedException;
import dev.coppice.TaskBuilder;
import dev.coppice.internal.thread.HeldResource;
import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Job;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.Root;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.ScopeRoot;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.CancelPoint;
import dev.coppice.internal.util.Nanos;
import dev.coppice.spi.Permit;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collects a task's options, and spawns it: admits it, links it, and hands it to its thread or pool. */
public final class TaskSpec implements TaskBuilder {

    final TaskFactory factory;
    final TreeContext context;
    final @Nullable ScopeNode scope;
    final String name;
    long timeout = Nanos.FOREVER;
    boolean optional;
    boolean abandonOnCancel;
    boolean observed;
    boolean service;
    boolean decorated = true;
    private @Nullable Submission submission;
    @Nullable HeldResource held;
    @Nullable Consumer<Permit.Outcome> lease;

    /** Describes a child of {@code scope}, or a root. */
    TaskSpec(TaskFactory factory, TreeContext context, @Nullable ScopeNode scope, String name) {
        this.factory = factory;
        this.context = context;
        this.scope = scope;
        this.name = name;
    }

    @Override
    public TaskSpec timeout(Duration duration) {
        timeout = Nanos.of(duration);
        return this;
    }

    @Override
    public TaskSpec optional() {
        optional = true;
        return this;
    }

    @Override
    public TaskSpec abandonOnCancel() {
        abandonOnCancel = true;
        return this;
    }

    /** The task's failure will be dealt with, joined or not. */
    public TaskSpec observed() {
        observed = true;
        return this;
    }

    /** The task is meant to run for long, and takes no context from its spawner. */
    public TaskSpec service() {
        service = true;
        return undecorated();
    }

    /** The task gets none of the runtime's decorators, because its executor applies them. */
    public TaskSpec undecorated() {
        decorated = false;
        return this;
    }

    /** Returns the task's own root, or null for a child. */
    @Nullable Root newRoot(@Nullable Node spawner) {
        Root root = scope != null ? null : service ? Root.unprofiled(name) : Root.ofTask(name, spawner);
        if (root != null && spawner != null && submission != null) {
            Job.submit(root, spawner, submission.hasResult(), submission.task());
        }
        return root;
    }

    /** The task is an executor's {@link Job}, and its body calls {@link Job#begin}. */
    public TaskSpec asJob(Submission submitted) {
        submission = submitted;
        return this;
    }

    /**
     * Runs {@code release} exactly once: when the task has ended, however it did, or if spawning it throws.
     *
     * @param permit what the task and its descendants count as holding, until that is released
     */
    public TaskSpec leasing(@Nullable HeldResource permit, Consumer<Permit.Outcome> release) {
        held = permit;
        lease = release;
        return this;
    }

    @Override
    public <T extends @Nullable Object> TaskNode<T> spawn(Callable<T> body) {
        return spawnOn(TaskFactory.VIRTUAL_THREADS, body);
    }

    @Override
    public <T extends @Nullable Object> TaskNode<T> spawnBlocking(Callable<T> body) {
        return spawnOn(factory.blocking, body);
    }

    @Override
    public <T extends @Nullable Object> TaskNode<T> spawnCompute(Callable<T> body) {
        return spawnOn(factory.compute, body);
    }

    public <T extends @Nullable Object> TaskNode<T> spawnOn(Launcher launcher, Callable<T> body) {
        ThreadState spawner = ThreadState.current();
        if (scope != null) {
            CancelPoint.before(CancelPoint.Kind.SPAWN, name);
        }
        TaskNode<T> task;
        try {
            task = new TaskNode<>(this, requireNonNull(body, "body"), spawner);
            task.enlist();
        } catch (Throwable refusal) {
            if (lease != null) {
                lease.accept(Permit.Outcome.IGNORED);
            }
            noteRefusal(refusal);
            if (optional && refusal instanceof OverloadedException) {
                return TaskNode.refused(this, spawner, refusal);
            }
            throw refusal;
        }
        try {
            if (!task.isCancelled()) {
                launcher.launch(task, spawner);
                if (scope == null && Node.on(spawner) instanceof Node starter && starter.effects().isAllOrNothing()) {
                    starter.effects().note("a background job"); // Cutting the request would not stop it.
                }
            }
        } catch (Throwable refusal) {
            boolean toJoiner = optional && refusal instanceof OverloadedException;
            noteRefusal(refusal);
            task.neverStarted(refusal, toJoiner);
            if (!toJoiner) {
                throw refusal;
            }
        }
        spawner.spend();
        return task;
    }

    private void noteRefusal(Throwable refusal) {
        if (!optional) {
            ScopeRoot.noteRefusalOrTimeout(Node.current(), refusal);
        }
    }
}
