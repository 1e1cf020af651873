package dev.coppice;

import org.jspecify.annotations.Nullable;

/**
 * The owner of a group of tasks, opened by {@link TaskRuntime#scope}. It ends only after all of them have ended, and
 * the first failure cancels the others and the body. Any thread may spawn into it until it ends; after that, spawning
 * throws {@link IllegalStateException}.
 */
public interface Scope extends Spawner {

    /** Makes an empty set of children of this scope, whose outcomes can be taken in the order in which they end. */
    <T extends @Nullable Object> TaskSet<T> taskSet();
}
