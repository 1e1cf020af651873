package dev.coppice.internal.task;

import dev.coppice.ContextPropagator;
import dev.coppice.TaskSet;
import dev.coppice.internal.tree.ScopeNode;
import dev.coppice.internal.tree.TaskSource;
import dev.coppice.internal.tree.TreeContext;
import dev.coppice.internal.util.Log;
import org.jspecify.annotations.Nullable;

/** Makes one runtime's tasks, and knows what they run on and what goes around them. */
public final class TaskFactory implements TaskSource {
    /** Starts each task on a virtual thread of its runtime's scheduler. */
    public static final Launcher VIRTUAL_THREADS = (task, _) -> {
        if (task.parent() == null) {
            task.context().scheduler().start(Log.printable(task.name()), task);
        } else {
            task.context().scheduler().startChild(Log.printable(task.name()), task);
        }
    };

    final Launcher blocking;
    final Launcher compute;
    private final @Nullable ContextPropagator propagator;
    private final TaskWrappers wrappers = new TaskWrappers();

    public TaskFactory(Launcher blocking, Launcher compute, @Nullable ContextPropagator propagator) {
        this.blocking = blocking;
        this.compute = compute;
        this.propagator = propagator;
    }

    public TaskSpec root(TreeContext context, String name) {
        return new TaskSpec(this, context, null, name);
    }

    @Override
    public TaskSpec task(ScopeNode scope, String name) {
        return new TaskSpec(this, scope.context(), scope, name);
    }

    @Override
    public <T extends @Nullable Object> TaskSet<T> taskSet(ScopeNode scope) {
        return new TaskGroup<>(this, scope, false);
    }

    public TaskWrappers wrappers() {
        return wrappers;
    }

    ContextPropagator.@Nullable Snapshot captureContext() {
        return propagator == null ? null : propagator.capture();
    }
}
