package dev.coppice.autoconfigure.async;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Makes each {@code @Async} run a root task, named after its method. */
@AutoConfiguration(after = {CoppiceAutoConfiguration.class, TaskExecutionAutoConfiguration.class})
@ConditionalOnIntegration("async")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceAsyncAutoConfiguration {

    @Bean
    static ExecutorReplacer coppiceExecutorReplacer(Environment environment) {
        return new ExecutorReplacer(environment);
    }

    @Bean
    static AsyncNaming coppiceAsyncNaming() {
        return new AsyncNaming();
    }
}
