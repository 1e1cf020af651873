package dev.coppice.internal.tree;

import dev.coppice.TaskBuilder;
import dev.coppice.TaskSet;
import org.jspecify.annotations.Nullable;

/** Makes the tasks of a scope. */
public interface TaskSource {
    TaskBuilder task(ScopeNode scope, String name);

    <T extends @Nullable Object> TaskSet<T> taskSet(ScopeNode scope);
}
