package dev.coppice.autoconfigure.limited;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.coverage.UnusedLimits;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.spring.Limited;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;

/** Runs {@link Limited} methods under their limits. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnIntegration("limited")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceLimitedAutoConfiguration {

    @Bean
    static LimitedPostProcessor coppiceLimitedPostProcessor(
            ObjectProvider<TaskRuntime> runtime, ObjectProvider<UnusedLimits> unused) {
        return new LimitedPostProcessor(runtime, unused);
    }
}
