package dev.coppice.spring;

import dev.coppice.TaskRuntime;
import dev.coppice.TaskRuntimeBuilder;

/**
 * A bean that changes the auto-configured {@link TaskRuntime} before it is built. Customizers are called in their
 * order, after the {@code coppice.*} properties have been applied.
 */
@FunctionalInterface
public interface TaskRuntimeCustomizer {

    /** Changes {@code builder}, without building it. */
    void customize(TaskRuntimeBuilder builder);
}
